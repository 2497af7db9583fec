"""While a person looks at the first page, the window loads what their first run will need."""

import asyncio
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from workbench.ui.icons import icon
from workbench.ui.tasks import Tasks, in_thread
from workbench.ui.theme import theme
from workbench.ui.timeline.survey import LOOKS

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

_AFTER_SECONDS = 0.3  # the first paint goes first
_BETWEEN_SECONDS = 0.002
_MODULES = ("run_page.view", "frame.plugged", "context.view", "context.raw")


def warm_up(window: "MainWindow") -> None:
    Tasks(window).spawn(_warm(window))


async def _warm(window: "MainWindow") -> None:
    await asyncio.sleep(_AFTER_SECONDS)
    if window.hub.selected is None:
        await in_thread(_load)
        for _ in _steps(window):
            await asyncio.sleep(_BETWEEN_SECONDS)
            if window.hub.selected is not None:
                return


def _steps(window: "MainWindow") -> Iterator[None]:
    """Short ones, so that keys and clicks get their turn."""
    panes = window.panes
    for _ in panes.making_page:
        yield
    for widget in (*map(panes.page.tabs.widget, range(panes.page.tabs.count())), *panes.page.parts, window.stage):
        yield
        if widget:
            widget.ensurePolished()
    yield from panes.verdicts.prepare()
    _draw_icons()


def _draw_icons() -> None:
    for look in LOOKS.values():
        icon(look.icon, theme().tone(look.tone))


def _load() -> None:
    for name in _MODULES:
        import_module(f"workbench.ui.{name}")
    from workbench.core.events import event_types
    from workbench.store.log import checkpoints
    from workbench.ui.transcript.rows import markdown, syntax

    checkpoints.prepare()
    for kind in event_types().values():
        kind.model_rebuild()
    markdown.markdown("*Parsers* are made on first use.")
    syntax.highlight("pass", "py")

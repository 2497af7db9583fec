"""While a person looks at the first page, the window loads what their first run will need."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from workbench.ui.tasks import Tasks, in_thread

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

_AFTER_SECONDS = 0.3  # the first paint goes first
_MODULES = ("run_page.view", "frame.plugged", "context.view", "context.raw")


def warm_up(window: "MainWindow") -> None:
    Tasks(window).spawn(_warm(window))


async def _warm(window: "MainWindow") -> None:
    await asyncio.sleep(_AFTER_SECONDS)
    if window.hub.selected is None:
        await in_thread(_load)
        window.panes.page.ensurePolished()


def _load() -> None:
    for name in _MODULES:
        import_module(f"workbench.ui.{name}")
    from workbench.core.events import event_types
    from workbench.store import checkpoints
    from workbench.ui.transcript.rows import markdown, syntax

    checkpoints.prepare()
    for kind in event_types().values():
        kind.model_rebuild()
    markdown.markdown("*Parsers* are made on first use.")
    syntax.highlight("pass", "py")

"""A run's progress on standard error: a line for each thing that happens, and on a terminal a live status line."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Self

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from workbench.cli.printing import headline
from workbench.client import Run
from workbench.client.describe import Line, Tone, countdown, describe
from workbench.core.events import RunCreated, RunEnded, ToolStarted
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.core.text import one_line, printable

_LOOKS: dict[Tone, tuple[str, str]] = {
    "heading": ("", "bold"),
    "plain": ("•", ""),
    "quiet": ("·", "dim"),
    "claim": ("?", "magenta"),
    "good": ("✓", "green"),
    "bad": ("✗", "red"),
    "attention": ("!", "yellow"),
    "person": ("›", "cyan"),
}
_BODY_LINES = 8


class Progress:
    def __init__(self, run: Run, seen: int, *, quiet: bool) -> None:
        self._run, self._seen = run, seen
        self._shown = not quiet or sys.stderr.isatty()
        self._console = Console(stderr=True, highlight=False, markup=False, emoji=False)
        self._status = self._console.status("Starting") if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        if self._status:
            self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._status:
            self._status.stop()

    def update(self, summary: Summary) -> None:
        if not self._shown:
            return
        for record in self._run.log.records(self._seen, through=summary.last_seq):
            self._seen = record.seq
            if isinstance(record.event, RunCreated):
                config = record.event.config
                models = ", ".join(dict.fromkeys(model.label for model in config.models.all()))
                self._print(Line("heading", f"Run {self._run.id}", f"in {config.workspace}\non {models}"))
            if not isinstance(record.event, RunEnded) and (line := describe(record)):
                self._print(line)
        if self._status:
            doing = countdown(summary, time.time()) or _doing(self._run.state())
            self._status.update(Text.assemble(doing, "\n", (headline(summary), "dim"), no_wrap=True))

    def _print(self, line: Line) -> None:
        mark, style = _LOOKS[line.tone]
        title = printable(line.title)
        wrap = self._console.is_terminal
        self._console.print(Text(f"  {mark} {title}" if mark else f"\n{title}", style), soft_wrap=not wrap)
        lines = [text[:400] for text in printable(line.body).splitlines() if text.strip()]
        if line.tone == "quiet":
            lines = []
        elif len(lines) > _BODY_LINES:
            lines = [lines[0], f"[{len(lines) - _BODY_LINES + 1} more lines]", *lines[2 - _BODY_LINES :]]
        for text in lines:
            shown = Padding(Text(text, "dim"), (0, 0, 0, 4), expand=False) if wrap else Text(f"    {text}")
            self._console.print(shown, soft_wrap=not wrap)


@contextmanager
def counting(verb: str, *, quiet: bool = False) -> Iterator[Callable[[int, int], None] | None]:
    """Shows on a terminal how far a task has come."""
    if quiet or not sys.stderr.isatty():
        yield None
        return
    with Console(stderr=True).status(verb) as status:
        show = lru_cache(1)(status.update)  # only when the words change
        yield lambda done, total: show(f"{verb}: {done / total:.0%}" if total else verb)


def _doing(state: State) -> str:
    if state.hold:
        return one_line(state.hold.detail, 200)
    if isinstance(state.in_flight, ToolStarted):
        return f"{state.in_flight.role} › {state.in_flight.tool} {one_line(state.in_flight.subject)}"
    return f"The {state.turn.role} is thinking" if state.turn else "Checking the files"

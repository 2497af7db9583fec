"""A run's events without their secrets, in a form that still replays."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from workbench.core import events as e
from workbench.core.fold import fold
from workbench.core.state import State
from workbench.core.text import digest
from workbench.exchange.bundle.refs import Kind, rewritten


def retold(
    records: Iterable[e.Record], ref: Callable[[Kind, str], str], text: Callable[[str], str]
) -> Iterator[e.Record]:
    old: State | None = None
    new: State | None = None
    for record in records:
        event = rewritten(_without_environment(record.event), ref, text)
        # A digest vouches for the text before it. One that was wrong stays wrong.
        if isinstance(event, e.ModelRequested | e.ToolStarted) and event.digest == _expected(old, event):
            event = event.model_copy(update={"digest": _expected(new, event)})
        told = replace(record, event=event)
        old, new = fold(old, record), fold(new, told)
        yield told


def _without_environment(event: e.Event) -> e.Event:
    """It describes the person's machine, and no fork uses it."""
    if isinstance(event, e.RunCreated | e.RunForked | e.WorkspaceMoved):
        return event.model_copy(update={"config": event.config.model_copy(update={"environment": {}})})
    return event


def _expected(state: State | None, event: e.ModelRequested | e.ToolStarted) -> str:
    if not state or not state.turn:
        return ""
    if isinstance(event, e.ModelRequested):
        return state.turn.digest
    return digest(state.turn.queue[0].call.arguments) if state.turn.queue else ""

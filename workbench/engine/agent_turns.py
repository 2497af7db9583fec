"""Ends the session of an outside agent program with its turn."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from workbench.api.journal import Host
from workbench.api.workplace import Workplace, WorkplaceError
from workbench.core.agents import changes_unasked
from workbench.core.events import AgentLeft, Event, SnapshotTaken, TurnEnded
from workbench.engine.effects import moved
from workbench.engine.recorder import Recorder


async def see_off(recorder: Recorder, workplace: Workplace, host: Host, events: Sequence[Event]) -> bool:
    """Before events that end a turn: ends its agent, and records what that still did. Whether there was any."""
    ending = next((event for event in events if isinstance(event, TurnEnded)), None)
    if ending is None or isinstance(recorder.last, AgentLeft):
        return False
    rest = await host.dismiss_agent(answered=ending.outcome == "answered")
    files: dict[str, Any] = {}
    if ending.role == "executor" and recorder.state.model("executor").agent:
        with suppress(WorkplaceError):  # the next snapshot meets it again, and holds the run
            files = await moved(recorder.state, workplace, (await workplace.snapshot()).tree)
    if not rest and not files.get("changed"):
        return False
    if not changes_unasked(recorder.state):  # then they are the person's, or those of a process that it had started
        if files.get("changed"):
            recorder.commit(SnapshotTaken(cause="call", background=True, **files))
        files = {}
    left = rest or AgentLeft(role=ending.role, model=recorder.state.model(ending.role).id)
    recorder.commit(left.model_copy(update=files))
    host.charge(left.nano_usd or 0, recorder.state.pool)
    return True

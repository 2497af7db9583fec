"""What going back to an earlier state cannot undo."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.core.deciding.gating import setting
from workbench.core.events import Event, ToolStarted
from workbench.core.messages import ToolCall
from workbench.core.policy.judge import judge_call
from workbench.core.state import State
from workbench.core.text import one_line

_MOST_CALLS = 20


def lasting_effects(state: State, later: Iterable[Event]) -> list[str]:
    """`later` is what the run did after `state`."""
    guarded = replace(setting(state), autonomy="guarded", rules=(), protect=())
    found: dict[str, None] = {}
    for event in later:
        if isinstance(event, ToolStarted) and len(found) < _MOST_CALLS:
            call = ToolCall(id="", name=event.tool, arguments={"command": event.subject, "path": event.subject})
            # As the auditor's, so that what only changes the folder does not count.
            if judge_call(guarded, "auditor", call, True).effect == "ask":
                found[f"Not undone: {event.tool} {one_line(event.subject, 200)}"] = None
    notes = [*found, *(f"Not undone: changes in {folder}." for folder in state.config.sandbox.writable)]
    if state.background:
        notes.append("Background processes did not come along.")
    if not guarded.confined and state.protection:
        notes.append("With no sandbox, a script that names the parent's folder can still change it.")
    return [*notes, "Only the folder goes back. Whatever was sent, pushed or changed outside it stays done."]

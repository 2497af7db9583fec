"""Actions in the workplace. Each commits its intent, acts, and commits its result."""

import time
from typing import Any

from workbench.api.workplace import View, Workplace, WorkplaceError
from workbench.core.actions import RunCheck, RunTool
from workbench.core.calls import finished, subject
from workbench.core.events import (
    MOST_CHANGES,
    CheckFinished,
    CheckStarted,
    Event,
    RunHeld,
    SnapshotCause,
    SnapshotTaken,
    ToolStarted,
)
from workbench.core.state import State, Turn
from workbench.core.text import excerpt
from workbench.engine.faults import boundary
from workbench.engine.recorder import Recorder

_UNKNOWN_DIFF = 6000


async def take_snapshot(recorder: Recorder, workplace: Workplace, cause: SnapshotCause) -> None:
    snapshot = await workplace.snapshot()
    files = await _moved(recorder.state, workplace, snapshot.tree)
    surroundings = await workplace.surroundings()
    recorder.commit(SnapshotTaken(cause=cause, surroundings=surroundings, omitted=snapshot.omitted, **files))


async def run_check(recorder: Recorder, workplace: Workplace, action: RunCheck) -> None:
    tree = recorder.state.tree
    assert tree
    recorder.commit(CheckStarted(check=action.check))
    result = await workplace.run_check(action.check, tree)
    boundary("checked")
    recorder.commit(
        CheckFinished(check=action.check, purpose=action.purpose, tree=tree, result=result, rerun=action.rerun)
    )


async def run_tool(recorder: Recorder, workplace: Workplace, action: RunTool) -> None:
    turn, call = recorder.state.turn, action.pending.call
    assert turn and recorder.state.tree
    view = View(recorder.state.tree, f"turn-{turn.id}") if action.role == "auditor" else None
    changes_files = _changes_files(turn, call.name)
    if changes_files and (tree := (await workplace.snapshot()).tree) != recorder.state.tree:
        # So that the call is not credited with what somebody else did.
        recorder.commit(SnapshotTaken(cause="call", **await _moved(recorder.state, workplace, tree)))
    recorder.commit(ToolStarted(role=action.role, tool=call.name, call_id=call.id, subject=subject(call)))
    began = time.monotonic()
    result = await workplace.run_tool(action.role, call, view)
    boundary("ran")
    done = finished(action.role, action.pending, result.outcome, result.text)
    done = done.model_copy(update={**dict(result), "seconds": round(time.monotonic() - began, 3)})
    try:
        if changes_files:
            done = done.model_copy(update=await _moved(recorder.state, workplace, (await workplace.snapshot()).tree))
    except WorkplaceError:
        recorder.commit(done)  # the result is known, even if the files can no longer be recorded
        raise
    recorder.commit(done)


async def lost_tool_call(state: State, workplace: Workplace, why: str, *, ask: bool) -> list[Event]:
    """The end of a call that was begun and has no result. No events: it is safe to run it again."""
    turn = state.turn
    assert turn and turn.queue
    pending = turn.queue[0]
    if not turn.tools[pending.call.name]:
        return []
    text = f"Outcome unknown: {why} It may have had none, some or all of its effect, and it was not run again."
    files: dict[str, Any] = {}
    if _changes_files(turn, pending.call.name):
        try:
            files = await _moved(state, workplace, (await workplace.snapshot()).tree)
            diff = await workplace.diff(files["before"], files["tree"], _UNKNOWN_DIFF) if files["changed"] else ""
            text += f" Files changed since it began:\n{diff}" if diff else " No file has changed since it began."
        except WorkplaceError as error:
            text += f" The files could not be compared: {error}"
    events: list[Event] = [finished(turn.role, pending, "unknown", text).model_copy(update=files)]
    if ask and turn.role == "executor" and state.config.autonomy != "full":
        what = f"{pending.call.name}: {excerpt(subject(pending.call), 300)}"
        detail = f"A call was interrupted, and nobody knows how far it got ({what}). Look at its diff, then resume."
        events.append(RunHeld(reason="unknown_effect", detail=detail))
    return events


def _changes_files(turn: Turn, tool: str) -> bool:
    return turn.role == "executor" and turn.tools[tool]


async def _moved(state: State, workplace: Workplace, tree: str) -> dict[str, Any]:
    """The fields of a FilesEvent."""
    changes = await workplace.changes(state.tree, tree) if state.tree and state.tree != tree else ()
    return {"before": state.tree, "tree": tree, "changes": tuple(changes[:MOST_CHANGES]), "changed": len(changes)}

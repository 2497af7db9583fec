"""Actions in the workplace. Each commits its intent, acts, and commits its result."""

import time
from collections.abc import Container, Sequence
from typing import Any

from workbench.api.extensions import Extensions
from workbench.api.workplace import View, Workplace, WorkplaceError
from workbench.core.actions import RunCheck, RunTool
from workbench.core.agents import changes_unasked
from workbench.core.calling.calls import finished, started, subject
from workbench.core.calling.redirection import redirect
from workbench.core.deciding.checks import VERIFIER
from workbench.core.deciding.sharing import named_path, protected_base
from workbench.core.events import (
    MOST_CHANGES,
    CallLocated,
    CheckFinished,
    CheckStarted,
    Event,
    RunHeld,
    SnapshotCause,
    SnapshotTaken,
)
from workbench.core.filenames import ignores_case
from workbench.core.policy.protect import is_protected, with_link_targets
from workbench.core.results import FileChange
from workbench.core.state import PendingCall, State, Turn
from workbench.core.text import excerpt
from workbench.engine.faults import boundary
from workbench.engine.recorder import Recorder

_UNKNOWN_DIFF = 6000


async def take_snapshot(recorder: Recorder, workplace: Workplace, cause: SnapshotCause) -> None:
    background = bool(workplace.background())  # before the scan: a process may write and end during it
    snapshot = await workplace.snapshot(quick=recorder.state.stage == "settle")  # no verdict rests on that one
    files = await moved(recorder.state, workplace, snapshot.tree)
    taken = SnapshotTaken(
        cause=cause,
        surroundings=await workplace.surroundings(),
        omitted=snapshot.omitted,
        background=background,
        tampered=await _tampered(recorder.state, workplace, cause, snapshot.tree, files["changes"]),
        **files,
    )
    recorder.commit(taken)


async def notice_changes(recorder: Recorder, workplace: Workplace) -> None:
    """So that no call is credited with what somebody else did, or writes over it."""
    background, tree = bool(workplace.background()), (await workplace.snapshot(quick=True)).tree
    if tree != recorder.state.tree or background != recorder.state.background:
        files = await moved(recorder.state, workplace, tree, first=_named_in_turn(recorder))
        recorder.commit(SnapshotTaken(cause="call", background=background, **files))


def _named_in_turn(recorder: Recorder) -> set[str | None]:
    calls = (call for step in recorder.history.steps for call in step.calls)
    return {named_path(recorder.state, PendingCall(0, call)) for call in calls}


async def _tampered(
    state: State, workplace: Workplace, cause: SnapshotCause, tree: str, changes: Sequence[FileChange]
) -> tuple[str, ...]:
    """The protected files that are neither as the run found them nor as the person last left them."""
    if not state.config.protect or not state.first_tree:
        return ()
    bases, found = protected_base(state, cause, tree, [change.path for change in changes]), list[str]()
    folds = ignores_case(state.config.workdir)
    globs = with_link_targets(state.config.protect, await workplace.links(state.first_tree), folds)
    for base in dict.fromkeys((state.first_tree, *bases.values())):
        paths = (change.path for change in await workplace.changes(base, tree))
        found += [p for p in paths if bases.get(p, state.first_tree) == base and is_protected(p, globs, folds)]
    return tuple(found[:MOST_CHANGES])


async def run_check(recorder: Recorder, workplace: Workplace, plugins: Extensions, action: RunCheck) -> None:
    tree = recorder.state.tree
    assert tree
    recorder.commit(CheckStarted(check=action.check))
    if action.check.startswith(VERIFIER):
        result = await plugins.verify(action.check, tree)
    else:
        result = await workplace.run_check(redirect(action.check, recorder.state.config, shell=True), tree)
    boundary("checked")
    recorder.commit(
        CheckFinished(check=action.check, purpose=action.purpose, tree=tree, result=result, rerun=action.rerun)
    )


async def run_tool(recorder: Recorder, workplace: Workplace, action: RunTool) -> None:
    state, call = recorder.state, action.pending.call
    assert state.turn and state.tree
    view = View(state.tree, f"turn-{state.turn.id}") if action.role != "executor" else None
    changes_files = _changes_files(state.turn, call.name)
    if action.role == "executor":
        await _look_ahead(recorder, workplace, action)
    if recorder.state is not state:
        return  # something is new, so the call is decided again
    recorder.commit(started(action.role, call))
    began = time.monotonic()
    result = await workplace.run_tool(action.role, call, view, outside=action.pending.outside)
    boundary("ran")
    done = finished(action.role, action.pending, result.outcome, result.text)
    done = done.model_copy(update={**dict(result), "text": done.text, "seconds": round(time.monotonic() - began, 3)})
    try:
        if changes_files:
            # A change that is found late passes for the person's, which would excuse it in a protected file.
            after = await workplace.snapshot(quick=not state.config.protect)
            done = done.model_copy(update=await moved(recorder.state, workplace, after.tree))
    except WorkplaceError:
        recorder.commit(done)  # the result is known, even if the files can no longer be recorded
        raise
    recorder.commit(done)


async def _look_ahead(recorder: Recorder, workplace: Workplace, action: RunTool) -> None:
    pending = action.pending
    if named := named_path(recorder.state, pending):
        real = await workplace.locate(pending.call.arguments["path"])
        if real and real != (pending.real_path or named):
            recorder.commit(CallLocated(index=pending.index, path=real))
            return
    if pending.call.is_made or changes_unasked(recorder.state):
        return  # what has changed may be the agent's doing, so it goes with the call
    if not isinstance(recorder.last, SnapshotTaken):  # or files that never stop changing would starve the call
        await notice_changes(recorder, workplace)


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
            files = await moved(state, workplace, (await workplace.snapshot()).tree)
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


async def moved(state: State, workplace: Workplace, tree: str, first: Container[str | None] = ()) -> dict[str, Any]:
    """The fields of a FilesEvent. If it cannot list every change, it keeps those in `first` and protected files."""
    changes = await workplace.changes(state.tree, tree) if state.tree and state.tree != tree else ()
    if len(changes) > MOST_CHANGES:
        protect, folds = state.config.protect, ignores_case(state.config.workdir)
        changes = sorted(changes, key=lambda c: (c.path not in first, not is_protected(c.path, protect, folds)))
    return {"before": state.tree, "tree": tree, "changes": tuple(changes[:MOST_CHANGES]), "changed": len(changes)}

"""The person keeps working in the folder: whose changes are whose, and which files the agent must leave alone."""

import posixpath

from workbench.core import events as e
from workbench.core.frozen import replace
from workbench.core.state import PendingCall, State

WRITING_TOOLS = ("write_file", "edit_file")
_REMEMBERED = 40


def named_path(state: State, pending: PendingCall) -> str | None:
    """A file tool's path as snapshots spell it, with links not yet followed."""
    path = pending.call.arguments.get("path")
    if pending.call.name not in (*WRITING_TOOLS, "read_file", "search") or not isinstance(path, str):
        return None
    return _spelled(state, path)


def paths_of(state: State, pending: PendingCall) -> list[str]:
    return [path for path in (named_path(state, pending), pending.real_path) if path]


def written_by(state: State, pending: PendingCall) -> list[str]:
    """The paths that a file tool writes, be it ours or an agent's."""
    others = pending.call.agent.writes if pending.call.agent else ()
    own = paths_of(state, pending) if pending.call.name in WRITING_TOOLS else []
    return [*own, *(_spelled(state, path) for path in others)]


def _spelled(state: State, path: str) -> str:
    config = state.config
    whole = posixpath.normpath(posixpath.join(config.workdir, path))
    if whole == config.workdir:
        return "."
    return whole.removeprefix(f"{config.workdir}/").removeprefix(f"{config.workspace}/")


def is_persons(state: State, cause: e.SnapshotCause) -> bool:
    """Whether nothing of the run's can have made the changes that a snapshot finds."""
    confined = bool(state.protection and state.protection.level == "sandbox")
    return not state.background and (confined or cause != "audit")


def protected_base(state: State, cause: e.SnapshotCause, tree: str, paths: list[str]) -> dict[str, str]:
    """The person may change a protected file. Theirs is then the version to keep."""
    if not state.config.protect or not is_persons(state, cause):
        return state.protected_base
    # Any of them may be the target of a protected link.
    return state.protected_base | dict.fromkeys(paths, tree)


def fold_sharing(state: State, event: e.Event) -> State:
    turn = state.turn if state.turn and state.turn.role == "executor" else None
    match event:
        case e.SnapshotTaken() if event.tree:
            paths = [change.path for change in event.changes]
            older = [(path, number) for path, number in state.foreign.items() if path not in paths]
            state = replace(
                state,
                protected_base=protected_base(state, event.cause, event.tree, paths),
                foreign=dict([*older, *((path, state.round) for path in paths)][-_REMEMBERED:]),
                background=event.background,
                tampered=state.tampered if event.cause == "call" else event.tampered,
            )
            if turn and paths:
                unread, untold = (tuple(dict.fromkeys((*known, *paths))) for known in (turn.unread, turn.untold))
                return replace(state, turn=replace(turn, unread=unread, untold=untold))
        case e.ModelRequested() if turn and state.model("executor").agent:
            return replace(state, background=True)  # its process, or one that it started, may write at any time
        case e.ToolStarted() if event.tool == "start_process":
            return replace(state, background=True)
        case e.ToolFinished(tree=None, outcome="ok" | "error" | "timeout" | "unknown") if (
            turn and turn.tools[event.tool]
        ):
            return replace(state, background=True)  # its snapshot failed, so the next one's changes may be its own
        case e.ToolFinished(outcome="denied") if turn and turn.unread and turn.queue[0].call.agent:
            # An agent may read with its shell, which we cannot see. So it is stopped once for each file.
            told = paths_of(state, turn.queue[0])
            return replace(state, turn=replace(turn, unread=tuple(path for path in turn.unread if path not in told)))
        case e.ToolFinished() if turn and turn.unread and event.tool == "read_file":
            read = paths_of(state, next(item for item in turn.queue if item.index == event.index))
            # A write in the same reply was composed before the model saw what this read shows.
            blind = [path for item in turn.queue if item.call.name == "write_file" for path in paths_of(state, item)]
            unread = tuple(path for path in turn.unread if path not in read or path in blind)
            return replace(state, turn=replace(turn, unread=unread))
    return state

"""The person keeps working in the folder: whose changes are whose, and which files the agent must leave alone."""

import posixpath

from workbench.core import events as e
from workbench.core.policy.rules import PATH_TOOLS, WRITING_TOOLS
from workbench.core.state import PendingCall, State


def named_path(state: State, pending: PendingCall) -> str | None:
    """A file tool's path as snapshots spell it, with links not yet followed."""
    path = pending.call.arguments.get("path")
    if pending.call.name not in PATH_TOOLS or not isinstance(path, str):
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

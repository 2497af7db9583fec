"""What the engine needs from the place where a run's files and processes live."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from workbench.core.errors import WorkbenchError
from workbench.core.messages import Role, ToolCall, ToolSpec
from workbench.core.results import CheckResult, FileChange, Protection, Snapshot, ToolResult


class WorkplaceError(WorkbenchError):
    """The run cannot go on until a person acts: the folder is gone, the disk is full, the quota is spent."""


@dataclass(frozen=True)
class View:
    """A throw-away view of a snapshot. Calls that name the same view see each other's writes."""

    tree: str
    name: str


@dataclass(frozen=True)
class Merge:
    """What carrying a change onto the present files comes to."""

    tree: str
    changes: tuple[FileChange, ...]  # from the present files to `tree`
    conflicts: tuple[str, ...]  # "path: why"; each of these paths is left exactly as it is


@dataclass(frozen=True)
class Equipment:
    """What a role has for one turn, beside the tools that open its prompt."""

    problems: tuple[str, ...] = ()  # what was left out, and why
    deferred: tuple[ToolSpec, ...] = ()  # tools that can be called, though no schema of theirs opens the prompt
    skills: tuple[tuple[str, str], ...] = ()  # names and descriptions


class Workplace(Protocol):
    """Any method may raise WorkplaceError. Cancelling one ends the processes that it started."""

    async def prepare(self) -> Protection:
        """Ends what a dead worker left running, and checks that the folder is there."""

    async def equip(self, role: Role) -> Equipment:
        """Asks the toolboxes for their tools. It comes before `tools` when a turn opens."""

    def tools(self, role: Role) -> Sequence[ToolSpec]:
        """In a fixed order, since they open every prompt."""

    async def run_tool(self, role: Role, call: ToolCall, view: View | None, *, outside: bool = False) -> ToolResult:
        """Works on the real folder when `view` is None. A wrong call is a result, not an exception.

        `outside`: the person let this one `shell` or `start_process` call of the executor out of the sandbox.
        It means nothing for any other call.
        """

    async def preview(self, call: ToolCall) -> str:
        """The unified diff that a `write_file` or `edit_file` call would make now. It changes nothing.

        A plain sentence if the call would fail or change nothing, and "" for other tools.
        """

    async def locate(self, path: str) -> str | None:
        """Where a file tool's path leads for the executor, with links resolved. It need not exist.

        Relative, with forward slashes, if inside the workspace (which is "."), else absolute. None if it leads nowhere.
        """

    async def run_check(self, command: str, tree: str) -> CheckResult:
        """Runs on a view of its own, which nothing else has written to."""

    async def snapshot(self, *, quick: bool = False) -> Snapshot:
        """A quick one trusts the system's notices of change, so no verdict should rest on it."""

    async def roll_back(self, steps: Sequence[tuple[str, str]], *, git: bool) -> Merge:
        """Undoes the (before, after) trees of calls, given oldest first, and keeps what anyone else changed.

        `.git` is left alone unless `git`. The result's tree is a snapshot of the folder afterwards. Doing it again
        changes nothing, or finishes one that a crash cut short. A cancelled one finishes before it raises.
        """

    async def surroundings(self) -> str:
        """A fingerprint of what checks depend on and snapshots omit, such as rebuildable folders."""

    async def changes(self, before: str, after: str) -> Sequence[FileChange]: ...

    async def diff(self, before: str, after: str, limit: int) -> str:
        """A unified diff of about `limit` characters at most."""

    async def outline(self, tree: str, limit: int) -> str:
        """The tree's files and folders, shallow ones first, in `limit` characters at most."""

    async def read_text(self, tree: str, path: str) -> str | None:
        """None when the snapshot holds no such text file."""

    async def links(self, tree: str) -> Mapping[str, str]:
        """By path: where each of the snapshot's links leads, if that is inside it."""

    def background(self) -> Sequence[str]:
        """One line for each background process that still runs."""

    async def close(self) -> None:
        """Ends every process of the run, and discards its views."""

"""What a plugin can do. It is a module whose functions have these names and are marked with `hook`.

A function takes only the arguments that it needs. `options` is its table in the person's settings.
Those that act on a run may be plain, and then get a thread, or `async`.
"""

from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import pluggy

from workbench.api.agent import Backend
from workbench.api.model import Model
from workbench.api.tools import McpServer, Toolbox
from workbench.core.config import ModelChoice
from workbench.core.messages import Json, Role
from workbench.core.results import CheckResult
from workbench.core.summary import Summary

ENTRY_POINTS = "workbench.plugins"
hook = pluggy.HookimplMarker("workbench")
_spec = pluggy.HookspecMarker("workbench")
Options = Mapping[str, Any]


@dataclass(frozen=True)
class Action:
    """A tool call of the executor or the auditor, before it runs."""

    run: str
    workspace: str
    role: Role
    tool: str
    arguments: Json


@dataclass(frozen=True)
class Place:
    """Where a run works."""

    run: str
    workspace: Path
    scratch: Path  # the plugin's own, until the run is deleted
    network: bool
    environment: Mapping[str, str]  # for programs that it starts: the run's PATH, and no secret
    connect: Callable[[McpServer], Toolbox]  # it starts when first used, and never outlives the worker


@dataclass(frozen=True)
class Decision:
    """`allow` skips the call's gate, though not a deny rule. `ask` opens one. `change` gives it other arguments."""

    effect: Literal["allow", "change", "ask", "block"]
    reason: str = ""
    arguments: Json | None = None


@dataclass(frozen=True)
class Notice:
    topic: Literal["waiting", "ended"]
    text: str  # one line, for a person
    summary: Summary


@dataclass(frozen=True)
class File:
    path: str
    version: str  # equal for equal contents
    executable: bool = False
    link: str | None = None


class Files(Protocol):
    """One snapshot. Its methods block."""

    def walk(self) -> Iterator[File]:
        """Files and links, with `.git`, and without rebuildable folders. One that is too large has no version."""

    def read(self, path: str) -> bytes | None: ...


@dataclass(frozen=True)
class VerifiedRound:
    run: str
    workspace: str
    number: int
    node: str
    title: str
    criteria: tuple[str, ...]
    files: Files


Verifier = Callable[[str, Files], CheckResult | Awaitable[CheckResult]]


@dataclass(frozen=True)
class Panel:
    """`make` returns a QWidget, and alone may import Qt. `show` gets it and the summary at the cursor."""

    title: str
    make: Callable[[], Any]
    show: Callable[[Any, Summary], None]


@dataclass(frozen=True)
class Subscription:
    """A run's `--watch plugin:NAME:ARGUMENT`."""

    run: str
    argument: str
    cursor: str | None  # of the last event that was queued


@dataclass(frozen=True)
class WakeEvent:
    text: str
    key: str | None = None  # an event whose key was seen in the last seven days is dropped
    cursor: str | None = None  # stored in one transaction with the event


WakeSource = Callable[[Subscription], Iterable[WakeEvent] | AsyncIterable[WakeEvent]]


class Hooks:
    @_spec
    def workbench_toolboxes(self, place: Place, options: Options) -> Sequence[Toolbox] | None:
        """Once for each worker. They run outside the sandbox."""

    @_spec
    def workbench_guard(self, action: Action, options: Options) -> Decision | None:
        """None: no opinion. If it raises or hangs, the action is blocked."""

    @_spec
    def workbench_notify(self, notice: Notice, options: Options) -> None:
        """A run needs a person, or has ended."""

    @_spec
    def workbench_round_verified(self, verified: VerifiedRound, options: Options) -> str | None:
        """The run waits for it, and calls it again after a crash. What it returns goes into the transcript."""

    @_spec
    def workbench_verifiers(self, options: Options) -> Mapping[str, Verifier] | None:
        """By name. The check `verify:NAME TEXT` calls that one with TEXT and the files."""

    @_spec
    def workbench_providers(self, options: Options) -> Mapping[str, Callable[[ModelChoice], Model]] | None:
        """By name. The model `plugin:NAME:MODEL` is opened with that one."""

    @_spec
    def workbench_agents(self, options: Options) -> Mapping[str, Callable[[], Backend]] | None:
        """By the name that `--agent` takes."""

    @_spec
    def workbench_wake_sources(self, options: Options) -> Mapping[str, WakeSource] | None:
        """By name. One may block and yield for ever; if it returns or raises, it is called again in 30 seconds."""

    @_spec
    def workbench_panels(self, options: Options) -> Sequence[Panel] | None:
        """Further tabs for the window."""

"""What a backend for an outside agent program, such as Claude Code or Codex, gives and gets.

A backend only translates. Rules, gates, snapshots, money, the sandbox and the ending of processes are not its work,
and neither is what its protocol cannot deliver: the session is then ended, and a new one is told the turn so far.
"""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from workbench.core.abilities import Abilities
from workbench.core.config import Effort, Provider
from workbench.core.messages import Json, Role
from workbench.core.money import Usage
from workbench.core.results import ToolResult

__all__ = [
    "Abilities",
    "Allow",
    "Backend",
    "Call",
    "Child",
    "Conversation",
    "Deny",
    "Needs",
    "Overseer",
    "Probe",
    "Spawn",
    "ToolServer",
]


@dataclass(frozen=True)
class Call:
    """A call of one of the agent's own tools. Use a canonical `name` and `arguments` wherever one fits:

        shell       command
        write_file  path, content
        edit_file   path, old, new, all?
        read_file   path, start?, lines?
        search      pattern, path?, glob?

    Our own tool of that name may be run in its place, so they must mean the same. Any other call, such as a patch
    to several files, keeps the agent's name and arguments, and says what it touches in the last four fields.
    """

    id: str  # unique in the conversation, and the same in `ask`, `began` and `ended`
    name: str
    arguments: Json
    native: Json = field(default_factory=dict)  # the call as the agent made it
    writes: tuple[str, ...] = ()  # each is judged as a `write_file` of that path
    reads: tuple[str, ...] = ()  # each is judged as a `read_file` of that path
    changes: bool = True  # False: it only looks
    preview: str = ""  # for a gate, such as a unified diff


@dataclass(frozen=True)
class Allow:
    arguments: Json | None = None  # canonical ones to use instead; only with the ability `edit`


@dataclass(frozen=True)
class Deny:
    text: str  # pass it on if you have the ability `reasons`


class Overseer(Protocol):
    """Calls to the tools of the `ToolServer` are none of its business: allow them, and report nothing of them."""

    def say(self, kind: Literal["text", "thinking"], text: str) -> None:
        """The next piece of what the agent writes."""

    def used(self, usage: Usage, nano_usd: int | None = None, model: str | None = None) -> None:
        """The totals of this conversation so far, as often as they are known. `model` helps to find a price."""

    async def ask(self, call: Call) -> Allow | Deny:
        """It may take days. Several may be open at once, so keep reading from the agent meanwhile."""

    def began(self, call: Call) -> None:
        """A call is under way. It matters only for one that was not asked for, and may be left out."""

    def ended(self, call: Call, result: ToolResult) -> "asyncio.Future[str]":
        """Due for each allowed call, and each that was made unasked. It is ignored for a denied one.

        With the ability `notes`, hold the agent until the future is done, and pass on its text, if there is any,
        with the result. Otherwise ignore the future. The result's text may have any length.
        """

    async def idle(self) -> str | None:
        """The agent has ended its reply. Returns the next message for it, or None when `converse` should return."""

    async def over(self) -> None:
        """Returns when the turn has its answer. Further calls are denied, and a few seconds are left for reporting
        usage. A backend may wait for this in order to interrupt the agent, and so spare its closing words."""


class Child(Protocol):
    """A process in the role's sandbox. It ends with the conversation, and so do all its descendants."""

    @property
    def stdin(self) -> asyncio.StreamWriter: ...

    @property
    def stdout(self) -> asyncio.StreamReader:
        """Takes lines of up to 64 MiB."""

    def errors(self) -> str:
        """The end of what it wrote to its standard error."""

    async def wait(self) -> int: ...


class Spawn(Protocol):
    async def __call__(self, argv: Sequence[str], environment: Mapping[str, str] | None = None) -> Child:
        """Starts in the conversation's folder. `environment` adds to the run's, and may hold a key.

        Children share the files and the machine's loopback, but do not see each other's processes.
        """


@dataclass(frozen=True)
class ToolServer:
    """An MCP server on standard input and output, for the agent to start. A call may wait at a gate for an hour."""

    name: str
    command: tuple[str, ...]
    tools: tuple[str, ...]


@dataclass(frozen=True)
class Conversation:
    role: Role
    system: str
    message: str
    folder: Path  # as the agent sees it; for the manager and the auditor, a throw-away view lies there
    private: Path  # for its settings: new, writable, at the same path in and outside the sandbox, and removed after
    spawn: Spawn
    server: ToolServer | None  # None only without the ability `mcp`
    needs: "Needs"  # as the backend gave them
    environment: Mapping[str, str]  # the run's, which holds no secret
    model: str | None = None  # None: the program's own choice
    effort: Effort | None = None
    base_url: str | None = None
    key: str | None = None  # None: it relies on its login
    command_seconds: float = 600  # for a command that names no time-out; soon after, the session is ended
    nano_usd_left: int | None = None  # of the run's cap, for a program that can stop at a sum by itself


@dataclass(frozen=True)
class Needs:
    program: tuple[str, ...]  # how to start it, with a full path first
    readable: tuple[Path, ...] = ()  # its installation and runtime, in case the sandbox hides where they lie
    # By path in `Conversation.private`: the person's file of which a copy is put there, if it exists. Nothing else
    # of theirs is. When the agent renews a token in a JSON one, that is carried back, or they would be logged out.
    logins: Mapping[str, Path] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)  # for each child


@dataclass(frozen=True)
class Probe:
    version: str = ""  # as the program itself gave it
    problem: str = ""
    mend: str = ""
    key_mends: bool = False  # it only lacks a login, so the problem is none for a person who has an API key


class Backend(Protocol):
    """Making one must be cheap: import heavy libraries inside its methods."""

    @property
    def title(self) -> str:
        """Such as "Claude Code"."""

    @property
    def abilities(self) -> Abilities: ...

    @property
    def key_provider(self) -> Provider | None:
        """Whose API key it is given, if the person has one."""

    def needs(self, environment: Mapping[str, str]) -> Needs:
        """May block. Raises BadInput, with the mend, if the program is not installed."""

    async def probe(self, environment: Mapping[str, str]) -> Probe:
        """Runs the program, without a model call and without writing to the person's settings."""

    async def converse(self, conversation: Conversation, overseer: Overseer) -> None:
        """Runs until `idle` gives None, or until it is cancelled. Raises ModelError for a failure that it can name."""

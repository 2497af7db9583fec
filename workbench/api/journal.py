"""What the engine needs from storage and from the process that hosts it."""

from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

from workbench.api.extensions import Extensions
from workbench.api.model import Model
from workbench.core.budget import Allowance
from workbench.core.commands import Command
from workbench.core.config import ModelChoice, Pool
from workbench.core.events import AgentLeft, MemoryRetrieved, Record, RulesRead
from workbench.core.messages import Delta, Role
from workbench.core.state import State


class Journal(Protocol):
    def append(self, records: Sequence[Record], state: State) -> None:
        """Durably, and all or nothing."""

    def records(self, after: int, *, kinds: Collection[str] = ()) -> Iterator[Record]: ...

    def search(self, text: str, before: int, limit: int) -> Sequence[int]:
        """The latest events before that seq which hold these words, newest first."""

    def record(self, seq: int) -> Record | None: ...

    def trouble(self) -> str | None:
        """Why no further work should begin, such as a full disk."""


class Objects(Protocol):
    def put(self, data: bytes) -> str: ...

    def get(self, ref: str) -> bytes: ...

    def flush(self) -> None: ...


class Inbox(Protocol):
    def next(self) -> tuple[str, Command] | None:
        """The oldest command without a receipt, with its id."""

    def settle(self, command: str, rejection: str | None) -> None: ...

    async def wait(self) -> None:
        """Returns when a command may have come, and in any case within a second."""


class Memory(Protocol):
    async def retrieve(self, state: State, role: Role, share: float) -> MemoryRetrieved | None:
        """What earlier runs left for the turn that is about to start, in this share of the usual room."""

    def note_use(self, state: State, retrieved: MemoryRetrieved) -> None:
        """That event has just been committed."""


class Host(Protocol):
    @property
    def memory(self) -> Memory: ...

    @property
    def plugins(self) -> Extensions: ...

    async def model(self, choice: ModelChoice) -> Model: ...

    def secrets(self) -> Sequence[str]:
        """What must never be written down."""

    def now(self) -> float:
        """The time of events and alarms, which a simulation makes up."""

    def show(self, delta: Delta) -> None: ...

    def claim_folder(self) -> str | None:
        """The id of the run that holds the workspace, or None once this run does."""

    def changed_rules(self, known: RulesRead) -> RulesRead | None:
        """The user's and the project's rules, if they differ from these. Raises BadInput if they cannot be read."""

    def has_daily_cap(self) -> bool: ...

    def reserve(self, least: int, most: int, pool: Pool | None = None) -> Allowance:
        """Sets money aside for the next call, out of what all runs may spend today, and out of the pool."""

    def settle(self, nano_usd: int) -> None:
        """Replaces that reservation with what the call cost."""

    def charge(self, nano_usd: int, pool: Pool | None = None) -> None:
        """Counts money for which nothing could be reserved."""

    async def dismiss_agent(self, *, answered: bool) -> AgentLeft | None:
        """Ends the session of the turn's agent, if it has one. Returns what the log still lacks of it."""

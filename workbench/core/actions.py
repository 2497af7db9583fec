"""What the engine can be told to do next."""

from dataclasses import dataclass

from workbench.core.config import ModelChoice
from workbench.core.events import CheckPurpose, Event, Purpose, SnapshotCause
from workbench.core.gates import Gate
from workbench.core.messages import Role
from workbench.core.money import Usage
from workbench.core.plan import Author
from workbench.core.state import PendingCall


@dataclass(frozen=True)
class Emit:
    """Bookkeeping with no effect outside the log. The events are committed together or not at all."""

    events: tuple[Event, ...]
    author: Author = "harness"


@dataclass(frozen=True)
class TakeSnapshot:
    cause: SnapshotCause


@dataclass(frozen=True)
class OpenTurn:
    role: Role


@dataclass(frozen=True)
class CallModel:
    role: Role
    purpose: Purpose
    model: ModelChoice
    reserve: Usage  # the worst case; its output is the call's limit
    not_before: float | None = None


@dataclass(frozen=True)
class Compact:
    target_bytes: int


@dataclass(frozen=True)
class RunTool:
    role: Role
    pending: PendingCall


@dataclass(frozen=True)
class RunCheck:
    check: str
    purpose: CheckPurpose
    rerun: bool = False


@dataclass(frozen=True)
class Bisect:
    check: str
    since: int  # the seq of its latest pass


@dataclass(frozen=True)
class RecordRound:
    """Tells plugins of a verified round."""


@dataclass(frozen=True)
class OpenGate:
    """It reads what the card must show, such as a diff."""

    gate: Gate


@dataclass(frozen=True)
class RollBack:
    number: int
    git: bool


@dataclass(frozen=True)
class Wait:
    """The run has ended, or is held until a person acts."""


Effect = TakeSnapshot | OpenTurn | CallModel | Compact | RunTool | RunCheck | Bisect | RecordRound | OpenGate
Action = Emit | Effect | RollBack | Wait


def emit(*events: Event) -> Emit:
    return Emit(events)

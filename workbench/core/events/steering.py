"""Gates, and the person's corrections."""

from typing import Literal

from workbench.core.config import Autonomy, Review
from workbench.core.events.base import Event, FilesEvent
from workbench.core.gates import Gate
from workbench.core.messages import Json
from workbench.core.policy.rules import Rule


class GateOpened(Event):
    kind = "gate_opened"
    gate: Gate


class GateAnswered(Event):
    kind = "gate_answered"
    gate: str
    subject: str
    answer: Literal["approved", "denied", "deferred", "lifted"]  # lifted: the rules or the level no longer ask
    arguments: Json | None = None  # when the person edited them
    outside: bool = False  # this one call may run outside the sandbox
    reason: str = ""


class ControlsChanged(Event):
    kind = "controls_changed"
    autonomy: Autonomy
    reviews: tuple[Review, ...]
    away_seconds: float | None
    rules: tuple[Rule, ...]
    protect: tuple[str, ...]


class RulesRead(Event):
    """The user's and the project's rules, as they now stand."""

    kind = "rules_read"
    rules: tuple[Rule, ...] = ()
    unvetted: tuple[Rule, ...] = ()  # from the workspace's file, while it is not trusted; those that allow are ignored


class GuidanceGiven(Event):
    kind = "guidance_given"
    id: str
    text: str
    once: bool = False


class GuidanceWithdrawn(Event):
    kind = "guidance_withdrawn"
    id: str
    text: str


class ConstraintAdded(Event):
    kind = "constraint_added"
    text: str


class ContractWithdrawn(Event):
    kind = "contract_withdrawn"
    node: str
    reason: str


class VerdictOverruled(Event):
    kind = "verdict_overruled"
    node: str | None  # None: the closing audit
    accepted: bool
    reason: str


class FactRetracted(Event):
    kind = "fact_retracted"
    fact: str
    text: str
    reason: str


class RollbackRequested(Event):
    kind = "rollback_requested"
    number: int  # of the round
    git: bool = False


class FilesRolledBack(FilesEvent):
    kind = "files_rolled_back"
    number: int
    conflicts: tuple[str, ...] = ()
    resumed: bool = False  # after a crash, so files may have gone back that its changes do not list

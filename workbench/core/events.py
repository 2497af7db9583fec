"""Everything that can happen in a run. The log of these is the run."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

from pydantic import Field

from workbench.core.config import Autonomy, Limits, Review, RunConfig
from workbench.core.frozen import Frozen
from workbench.core.gates import Gate
from workbench.core.messages import Block, Image, Json, ProviderProblem, Role, Stop
from workbench.core.money import Usage
from workbench.core.plan import Author
from workbench.core.plan_edits import PlanEdit
from workbench.core.policy.rules import Rule
from workbench.core.results import CheckResult, FileChange, Outcome, Protection
from workbench.core.verdicts import Answer, Contract, Fact, Verdict

Reason = Literal[
    "gate", "question", "budget", "breakpoint", "paused", "stuck", "provider", "workspace", "unknown_effect"
]
Ending = Literal["verified", "failed", "stopped"]
Purpose = Literal["turn", "summary"]
SnapshotCause = Literal["round", "call", "work", "audit", "finish"]
CheckPurpose = Literal["baseline", "criterion", "standing", "person", "finish"]
MOST_CHANGES = 200  # listed in one event; the two trees hold the rest


class Event(Frozen):
    kind: ClassVar[str]
    version: ClassVar[int] = 1  # raise it with a change of meaning, and add an upgrade to store/codec.py


@dataclass(frozen=True)
class Record:
    seq: int
    at: float  # seconds since the epoch
    round: int
    event: Event
    author: Author = "harness"
    command: str | None = None  # the id of the person's command that caused it
    more: bool = False  # the next event was committed with this one, and neither stands alone


class RunCreated(Event):
    kind = "run_created"
    config: RunConfig
    notes: tuple[str, ...] = ()  # what could not come along into a copy


class WorkerStarted(Event):
    kind = "worker_started"
    protection: Protection


class FilesEvent(Event):
    """An event that may move the workspace from the snapshot `before` to the snapshot `tree`."""

    before: str | None = None
    tree: str | None = None
    changes: tuple[FileChange, ...] = ()
    changed: int = 0


class SnapshotTaken(FilesEvent):
    """Whatever it finds changed was changed by no call of this run."""

    kind = "snapshot_taken"
    cause: SnapshotCause
    surroundings: str | None = None
    omitted: tuple[str, ...] = ()
    background: bool = False  # a process of the executor's is running, and may change files
    tampered: tuple[str, ...] = ()  # protected files that differ


class RoundStarted(Event):
    kind = "round_started"
    number: int


class TurnStarted(Event):
    kind = "turn_started"
    role: Role
    system_ref: str  # the system prompt and the tools' schemas repeat, so they are stored once
    tools_ref: str
    tools: dict[str, bool]  # by name: whether it can change files
    opening: str
    fixed_bytes: int  # of our own prompt and schemas
    other_bytes: int
    window: int | None = None  # that the opening was cut to


class ModelRequested(Event):
    """The request is the turn's events up to here; `core.history` puts it together again."""

    kind = "model_requested"
    role: Role
    purpose: Purpose = "turn"
    model: str
    reserved: Usage  # the worst case; its output is the call's limit
    reserved_nano_usd: int | None = None
    words: tuple[str, ...] = ()  # the ids of the guidance in it


class Billed(Event):
    role: Role
    purpose: Purpose = "turn"
    model: str
    usage: Usage = Field(default_factory=Usage)
    nano_usd: int | None = 0  # None: the price is unknown
    estimated: bool = False


class ModelReplied(Billed):
    kind = "model_replied"
    blocks: tuple[Block, ...]
    stop: Stop = "end"
    seconds: float = 0.0


class ModelFailed(Billed):
    kind = "model_failed"
    problem: ProviderProblem | Literal["interrupted"]
    message: str
    retry_at: float | None = None
    context_window: int | None = None


class ToolStarted(Event):
    kind = "tool_started"
    role: Role
    tool: str
    call_id: str
    subject: str = ""  # the command or the path; the reply holds all arguments


class ToolFinished(FilesEvent):
    kind = "tool_finished"
    role: Role
    tool: str
    call_id: str
    index: int  # among the reply's calls, since a provider's ids may be missing or repeated
    subject: str = ""
    outcome: Outcome
    text: str
    images: tuple[Image, ...] = ()
    exit_code: int | None = None
    output_ref: str | None = None
    seconds: float = 0.0


class TurnNoted(Event):
    """The harness tells the model something."""

    kind = "turn_noted"
    role: Role
    topic: Literal["no_call", "limit", "loop", "files"]
    text: str


class OutputDropped(Event):
    """Tool results up to `through` leave the context, and later ones are cut to `clip` characters."""

    kind = "output_dropped"
    role: Role
    through: int
    clip: int | None = None
    bytes_left: int


class SummaryPlanned(Event):
    kind = "summary_planned"
    role: Role
    through: int
    request_bytes: int
    bytes_left: int  # without the summary


class ContextSummarised(Event):
    kind = "context_summarised"
    role: Role
    through: int
    summary: str


class TurnEnded(Event):
    kind = "turn_ended"
    role: Role
    outcome: Literal["answered", "timeout", "no_answer", "restarted", "interrupted"]
    detail: str = ""


class PlanEdited(Event):
    kind = "plan_edited"
    edits: tuple[PlanEdit, ...]


class CheckRetired(Event):
    kind = "check_retired"
    check: str
    reason: str


class ContractAssigned(Event):
    kind = "contract_assigned"
    contract: Contract
    edit: PlanEdit | None = None  # that makes its node, or gives the node these criteria


class WorkReported(Event):
    """A claim. It never becomes a fact."""

    kind = "work_reported"
    summary: str
    notes: str = ""


class CheckStarted(Event):
    kind = "check_started"
    check: str


class CheckFinished(Event):
    kind = "check_finished"
    check: str
    purpose: CheckPurpose
    tree: str
    result: CheckResult
    rerun: bool = False  # of a newly broken check; if it passes now, the check is flaky


class VerdictReached(Event):
    kind = "verdict_reached"
    verdict: Verdict


class FactVerified(Event):
    kind = "fact_verified"
    fact: Fact


class FactBroken(Event):
    kind = "fact_broken"
    fact: str
    text: str
    evidence: str


class FactRestored(Event):
    kind = "fact_restored"
    fact: str
    text: str


class FinishProposed(Event):
    kind = "finish_proposed"
    summary: str  # a claim


class FinishRefused(Event):
    kind = "finish_refused"
    reasons: tuple[str, ...]


class QuestionAsked(Event):
    kind = "question_asked"
    question: str
    choices: tuple[str, ...] = ()


class QuestionAnswered(Event):
    kind = "question_answered"
    text: str


class FollowUpGiven(Event):
    kind = "follow_up_given"
    text: str


class LimitsChanged(Event):
    kind = "limits_changed"
    limits: Limits


class PauseRequested(Event):
    kind = "pause_requested"


class RunHeld(Event):
    kind = "run_held"
    reason: Reason
    detail: str
    behind: str | None = None  # the run that holds the folder; this one goes on by itself when that is free
    until: float | None = None  # when it goes on by itself


class RunResumed(Event):
    kind = "run_resumed"


class RunEnded(Event):
    kind = "run_ended"
    status: Ending
    answer: Answer


class AlarmRang(Event):
    """A time that the run was waiting for has come."""

    kind = "alarm_rang"


class CallLocated(Event):
    """A file tool's path leads elsewhere through a link, so rules must judge that place too."""

    kind = "call_located"
    index: int
    path: str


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


class StallNoted(Event):
    """The manager is told that its rounds are getting nowhere."""

    kind = "stall_noted"
    text: str


class ExecutorEscalated(Event):
    kind = "executor_escalated"
    model: str
    why: str


@cache
def event_types() -> dict[str, type[Event]]:
    found: dict[str, type[Event]] = {}
    waiting = [Event]
    while waiting:
        event_type = waiting.pop()
        waiting += event_type.__subclasses__()
        if hasattr(event_type, "kind"):
            found[event_type.kind] = event_type
    return found

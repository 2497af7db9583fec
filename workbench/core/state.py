"""What a run's events add up to. It stays small: transcripts are read from the log."""

from dataclasses import dataclass, field
from typing import Literal

from workbench.core.config import ModelChoice, RunConfig
from workbench.core.events import (
    CheckRetired,
    ModelRequested,
    QuestionAsked,
    RunEnded,
    RunHeld,
    SummaryPlanned,
    ToolStarted,
    WorkReported,
)
from workbench.core.messages import Role, Stop, ToolCall
from workbench.core.money import Usage
from workbench.core.plan import Plan
from workbench.core.results import CheckResult, Protection
from workbench.core.verdicts import Contract, Fact, Verdict

Status = Literal["running", "waiting", "verified", "failed", "stopped"]
Stage = Literal[
    "between",  # rounds
    "manage",
    "execute",
    "audit",  # checks, then the auditor
    "settle",  # standing checks after a verdict
    "close",  # all checks, then the closing audit
    "confirm",  # that the files are still those that the closing audit saw
]
FALLBACK_AFTER = 3  # failures in a row


@dataclass(frozen=True)
class Spend:
    usage: Usage = field(default_factory=Usage)
    priced_nano_usd: int = 0
    calls: int = 0
    unpriced: bool = False
    estimated: bool = False

    @property
    def nano_usd(self) -> int | None:
        return None if self.unpriced else self.priced_nano_usd

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.usage + other.usage,
            self.priced_nano_usd + other.priced_nano_usd,
            self.calls + other.calls,
            self.unpriced or other.unpriced,
            self.estimated or other.estimated,
        )


@dataclass(frozen=True)
class Context:
    """The size of a turn's next request."""

    total_bytes: int
    counted_tokens: int  # what the provider counted last time, or a bound on our own fixed text
    new_bytes: int  # since then
    measured: bool = False
    overflowed: bool = False  # the provider said that it is too long
    compacted: bool = False  # since the last call
    summarising: SummaryPlanned | None = None
    summary: str | None = None  # written, and not yet applied


@dataclass(frozen=True)
class PendingCall:
    index: int
    call: ToolCall
    flaw: Literal["cut", "twin"] | None = None


@dataclass(frozen=True)
class Turn:
    """One role's work in one fresh context."""

    id: int  # the seq of its start
    role: Role
    tools: dict[str, bool]
    context: Context
    window: int | None = None
    queue: tuple[PendingCall, ...] = ()
    stop: Stop = "end"
    steps: int = 0
    seconds: float = 0.0
    warned_at: int | None = None  # the step at which it was told that its time is nearly up
    unanswered: bool = False  # the last reply held no call, and the model has not been told yet
    prose: str = ""
    silent_replies: int = 0  # in a row
    faulty_replies: int = 0  # in a row
    refused_verdicts: int = 0
    looks: int = 0
    looks_seen: int = 0  # a verdict sent along with a look was made without it
    recent: tuple[str, ...] = ()  # digests of the latest calls with their results
    loop_noted: bool = False
    failures: int = 0  # of the provider, in a row
    retry_at: float | None = None
    trouble: str = ""
    on_fallback: bool = False


@dataclass(frozen=True)
class Work:
    """The contract in progress."""

    contract: Contract
    base: str | None  # the snapshot that it started from
    report: WorkReported | None = None
    ledger: tuple[str, ...] = ()  # commands run and denied; no output
    calls: int = 0


@dataclass(frozen=True)
class CheckState:
    result: CheckResult
    stamp: int
    effects: int
    doubted: bool = False  # newly broken, and not yet run again
    flaky: bool = False
    baseline: bool | None = None  # whether a person's check passed before any work


@dataclass(frozen=True)
class Closing:
    summary: str
    verdict: Verdict | None = None
    audits: int = 0


@dataclass(frozen=True)
class State:
    config: RunConfig
    created_at: float
    seq: int = 1
    at: float = 0.0
    last_command: str | None = None
    protection: Protection | None = None

    round: int = 0
    stage: Stage = "between"
    turn: Turn | None = None
    in_flight: ModelRequested | ToolStarted | None = None  # an intent without a result
    work: Work | None = None
    closing: Closing | None = None

    pausing: bool = False
    hold: RunHeld | None = None
    question: QuestionAsked | None = None
    ended: RunEnded | None = None

    first_tree: str | None = None
    tree: str | None = None
    omitted: tuple[str, ...] = ()
    surroundings: str | None = None
    scanned: bool = False  # this stage has its snapshot
    stamp: int = 0  # grows whenever a check's result may have changed
    effects: int = 0  # grows whenever something may have mended a failing check from outside the files

    plan: Plan = field(default_factory=Plan)
    facts: dict[str, Fact] = field(default_factory=dict)
    checks: dict[str, CheckState] = field(default_factory=dict)
    retired: tuple[CheckRetired, ...] = ()
    follow_ups: tuple[str, ...] = ()
    answers: tuple[tuple[str, str], ...] = ()  # the manager's questions, with the person's answers
    last_report: WorkReported | None = None
    notes: tuple[str, ...] = ()  # executors' hand-over notes, unverified
    news: tuple[str, ...] = ()  # for the manager's next turn
    rounds: tuple[str, ...] = ()  # one line on each of the latest

    spend: dict[Role, Spend] = field(default_factory=dict)
    windows: dict[str, int] = field(default_factory=dict)  # by model, learned from "too long" errors

    @property
    def status(self) -> Status:
        if self.ended:
            return self.ended.status
        return "waiting" if self.hold else "running"

    @property
    def spent(self) -> Spend:
        return sum(self.spend.values(), Spend())

    def model(self, role: Role) -> ModelChoice:
        models = self.config.models
        return models.fallback if models.fallback and self.turn and self.turn.on_fallback else models.of(role)

    def window(self, role: Role) -> int | None:
        model = self.model(role)
        return min(filter(None, (model.context_window, self.windows.get(model.id))), default=None)

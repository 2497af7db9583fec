"""What a run's events add up to. It stays small: transcripts are read from the log."""

import math
from dataclasses import dataclass, field
from typing import Literal

from workbench.core.agenda import Agenda
from workbench.core.breakpoints import Stride
from workbench.core.clock import HOUR
from workbench.core.config import ModelChoice, Pool, Review, RunConfig
from workbench.core.desk import Item
from workbench.core.events import (
    BUNDLE,
    CallGuarded,
    CheckRetired,
    GuidanceGiven,
    ModelRequested,
    PluginsLoaded,
    QuestionAsked,
    RollbackRequested,
    RulesRead,
    RunEnded,
    RunHeld,
    RunImported,
    SummaryPlanned,
    ToolStarted,
    WorkReported,
)
from workbench.core.gates import Gate, Grant
from workbench.core.messages import Role, Stop, ToolCall
from workbench.core.money import Usage
from workbench.core.plan import Plan
from workbench.core.results import CheckResult, Culprit, Page, Protection
from workbench.core.verdicts import Contract, Fact, Screenshot, Verdict

Status = Literal["running", "waiting", "sleeping", "verified", "claimed", "failed", "stopped", "imported"]
Stage = Literal[
    "between",  # rounds
    "manage",
    "execute",
    "audit",  # checks, then the auditor
    "settle",  # standing checks after a verdict
    "rest",  # summaries of the past, then sleep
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
class Share:
    """A round's or a node's part of the spend. Calls with no known price add only tokens."""

    tokens: int = 0
    nano_usd: int = 0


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
    real_path: str | None = None
    approved: bool = False  # this call, with these arguments, once
    outside: bool = False
    edited: bool = False
    guarded: CallGuarded | None = None  # what plugins' guards said of it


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
    unread_failure: bool = False  # a call of the last reply failed, and the model has not seen that yet
    looks: int = 0
    looks_seen: int = 0  # a verdict sent along with a look was made without it
    screenshots: tuple[Screenshot, ...] = ()  # the latest that an auditor took
    recent: tuple[str, ...] = ()  # digests of the latest calls with their results
    last_call: str = ""
    loop_noted: bool = False
    failures: int = 0  # of the provider, in a row
    retry_at: float | None = None
    trouble: str = ""
    on_fallback: bool = False
    constraints: int = 0  # how many its system prompt holds; later ones are sent as guidance is
    steering: int = 0  # how many of the person's corrections its briefing knows of
    plan_revision: int = 0
    wakes_seen: int = 0  # it knows of the wake events up to this seq
    unread: tuple[str, ...] = ()  # files that somebody else changed, and that it has not read since
    untold: tuple[str, ...] = ()  # those of them that it has not been told of
    unseen: dict[int, int] = field(default_factory=dict)  # results that the model has yet to get: index by seq
    digest: str = ""  # of all recorded text in its context


@dataclass(frozen=True)
class Work:
    """The contract in progress."""

    contract: Contract
    base: str | None  # the snapshot that it started from
    report: WorkReported | None = None
    ledger: tuple[str, ...] = ()  # commands run and denied; no output
    calls: int = 0
    verdict: Verdict | None = None
    recorded: bool = False  # plugins have heard of its verdict


@dataclass(frozen=True)
class CheckState:
    result: CheckResult
    stamp: int
    effects: int
    doubted: bool = False  # newly broken, and not yet run again
    flaky: bool = False
    baseline: bool | None = None  # whether a person's check passed before any work
    passed_at: int | None = None  # the seq of its latest pass
    at: float = 0.0
    bisected: bool = False  # since then
    culprit: Culprit | None = None


@dataclass(frozen=True)
class Closing:
    summary: str
    verdict: Verdict | None = None
    audits: int = 0


@dataclass(frozen=True)
class Stepping:
    """A step under way, and where it began."""

    stride: Stride
    moves: int
    round: int
    turn: int | None  # None: between turns, so the next one counts


@dataclass(frozen=True)
class Origin:
    """Where a fork parted from its parent."""

    parent: str
    seq: int  # the last event that they share
    folder: str  # the parent's
    contest: str | None = None


@dataclass(frozen=True)
class State:
    config: RunConfig
    created_at: float  # of a fork: when it was made
    seq: int = 1
    at: float = 0.0
    last_command: str | None = None
    protection: Protection | None = None
    imported: RunImported | None = None  # then it is a record, which no engine serves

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
    pages: dict[str, Page] = field(default_factory=dict)  # the latest that were fetched, by address
    follow_ups: tuple[str, ...] = ()
    answers: tuple[tuple[str, str], ...] = ()  # the manager's questions, with the person's answers
    last_report: WorkReported | None = None
    notes: tuple[str, ...] = ()  # executors' hand-over notes, unverified
    news: tuple[str, ...] = ()  # for the manager's next turn
    rounds: tuple[str, ...] = ()  # one line on each of the latest

    gate: Gate | None = None  # that holds the run
    gate_since: float = 0.0
    deferred: tuple[Gate, ...] = ()
    gates_opened: int = 0
    grants: tuple[Grant, ...] = ()  # approvals that wait for their one action
    reviewed: tuple[Review, ...] = ()
    outside_rules: RulesRead = field(default_factory=RulesRead)
    plugins: PluginsLoaded = field(default_factory=PluginsLoaded)
    guidance: dict[str, GuidanceGiven] = field(default_factory=dict)
    guidance_given: int = 0
    unheard: tuple[str, ...] = ()  # guidance that no model has answered yet
    steering: int = 0  # how many corrections the person has made to the plan and the facts
    manager_saw: int = 0  # the plan's revision in the last briefing that the manager replied to
    rollback: RollbackRequested | None = None
    last_failed_round: int | None = None
    accepted: bool = False  # the person overruled the closing audit, which ended the run
    closing_failed: bool = False  # since the last contract

    background: bool = False
    foreign: dict[str, int] = field(default_factory=dict)  # the latest paths that others changed, with the round
    protected_base: dict[str, str] = field(default_factory=dict)  # by path: the snapshot with the person's version
    tampered: tuple[str, ...] = ()

    moves: int = 0  # replies and results so far: what a step counts
    stepping: Stepping | None = None
    tripped: str = ""  # why a breakpoint on something that has just happened stops the run
    stopped_at: tuple[Role, int, int] | None = None  # so that a breakpoint does not stop one action twice
    origins: tuple[Origin, ...] = ()  # oldest first

    agenda: Agenda = field(default_factory=Agenda)
    desk: dict[str, Item] = field(default_factory=dict)  # by key, oldest first

    barren: int = 0  # rounds in a row with no new fact
    stall_noted: int = 0  # the round in which the manager was last told so
    escalated: bool = False

    spend: dict[Role, Spend] = field(default_factory=dict)
    inherited: dict[Role, Spend] = field(default_factory=dict)  # the part of it from before the last fork
    own_spend: dict[Role, Spend] = field(default_factory=dict)  # the rest
    spend_by_round: dict[int, Share] = field(default_factory=dict)
    spend_by_node: dict[str, Share] = field(default_factory=dict)
    worked: float = 0.0  # seconds
    windows: dict[str, int] = field(default_factory=dict)  # by model, learned from "too long" errors

    @property
    def status(self) -> Status:
        if self.ended:
            return self.ended.status
        return "waiting" if self.hold else "running" if self.agenda.asleep_since is None else "sleeping"

    @property
    def foreign_record(self) -> bool:
        """It was imported from a transcript, so it has no files, and its events were never decided here."""
        return self.imported is not None and self.imported.format != BUNDLE

    @property
    def spent(self) -> Spend:
        return sum(self.spend.values(), Spend())

    def model(self, role: Role) -> ModelChoice:
        models = self.config.models
        if models.fallback and self.turn and self.turn.on_fallback:
            return models.fallback
        return models.stronger if models.stronger and self.escalated and role == "executor" else models.of(role)

    @property
    def place(self) -> tuple[Role, int, int] | None:
        """Names the model call or tool call that comes next."""
        return (self.turn.role, self.round, self.moves) if self.turn else None

    @property
    def pool(self) -> Pool | None:
        pool = self.config.pool
        return pool if pool and (pool.through_round is None or self.round <= pool.through_round) else None

    @property
    def open_gates(self) -> tuple[Gate, ...]:
        return (self.gate, *self.deferred) if self.gate else self.deferred

    @property
    def alarm(self) -> float | None:
        """When a held or sleeping run has something to do again, with nobody asking."""
        if self.ended or self.pausing:
            return None
        if not self.hold:
            return self._wake_time()
        if self.gate and self.gate.deferrable and self.config.away_seconds is not None:
            return self.gate_since + self.config.away_seconds
        return self.hold.until

    def grant_for(self, tool: str, arguments: object) -> Grant | None:
        node = self.work.contract.node if self.work and self.turn and self.turn.role == "executor" else None
        return next((g for g in self.grants if (g.tool, g.arguments, g.node) == (tool, arguments, node)), None)

    @property
    def is_long_lived(self) -> bool:
        """Only such a run gets the tools and the prompt for memory, which would be a burden to a short one."""
        return bool(self.config.standing or self.agenda.long_lived)

    def _wake_time(self) -> float | None:
        agenda, standing = self.agenda, self.config.standing
        if agenda.asleep_since is None or not agenda.sleep:
            return None
        due = min(agenda.sleep.until, agenda.due or math.inf, self.at if agenda.wakes else math.inf)
        capped = standing and len(agenda.woke_at) >= standing.wakes_per_hour
        # Never more than an hour from now, even if the clock was set back.
        return max(due, min(agenda.woke_at[-standing.wakes_per_hour], self.at) + HOUR) if standing and capped else due

    def words(self) -> dict[str, str]:
        """What the person said that the open turn's prompt does not hold, by id, as the model gets it."""
        known = self.turn.constraints if self.turn else len(self.config.constraints)
        added = list(enumerate(self.config.constraints))[known:]
        said = {f"k{number}": f"The person adds this constraint:\n{text}" for number, text in added}
        lead = "Guidance from the person, which outranks the plan and your contract:"
        return said | {key: f"{lead}\n{given.text}" for key, given in self.guidance.items()}

    def window(self, role: Role) -> int | None:
        model = self.model(role)
        return min(filter(None, (model.context_window, self.windows.get(model.id))), default=None)

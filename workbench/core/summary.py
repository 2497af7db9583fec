"""A run at a glance: what `--json` prints, and what the list of runs shows."""

from typing import Literal, get_args

from pydantic import Field

from workbench.core.agenda import Triggers
from workbench.core.config import Autonomy, TrialOf
from workbench.core.events import Ending, Reason
from workbench.core.frozen import Frozen
from workbench.core.gates import Gate
from workbench.core.messages import ROLES, Json, Role
from workbench.core.money import NANO
from workbench.core.results import Protection
from workbench.core.state import Spend, State, Status
from workbench.core.text import one_line


class UsageSummary(Frozen):
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    usd: float | None  # None: a price is unknown
    estimated: bool  # some call's usage was not reported

    @classmethod
    def of(cls, spend: Spend) -> "UsageSummary":
        return cls(
            input_tokens=spend.usage.input_tokens,
            cached_tokens=spend.usage.cached_tokens,
            output_tokens=spend.usage.output_tokens,
            usd=None if spend.nano_usd is None else spend.nano_usd / NANO,
            estimated=spend.estimated,
        )


class NextAction(Frozen):
    """What a run that is paused or at a breakpoint does next."""

    role: Role
    tool: str | None = None  # None: a model call
    call_id: str | None = None
    arguments: Json = Field(default_factory=dict)

    @classmethod
    def of(cls, state: State) -> "NextAction | None":
        if not state.turn or not state.hold or state.hold.reason not in ("paused", "breakpoint"):
            return None
        if not state.turn.queue:
            return cls(role=state.turn.role)
        call = state.turn.queue[0].call
        return cls(role=state.turn.role, tool=call.name, call_id=call.id, arguments=call.arguments)


class Summary(Frozen):
    id: str
    status: Status
    reason: Reason | None = None
    detail: str = ""  # why it waits or how it ended, in words
    title: str
    round: int
    max_rounds: int | None  # None: no limit
    last_seq: int
    workspace: str
    worker_pid: int | None = None
    usage: UsageSummary  # a fork's own; its caps count the inherited too
    inherited_usage: UsageSummary | None = None
    usage_by_role: dict[str, UsageSummary]
    models: dict[str, str]
    scripted: bool
    soft_caps: bool = False  # an agent holds a role, so a cap is checked at each usage report, and may be passed
    protection: Protection | None = None
    nodes_verified: int
    nodes: int
    choices: tuple[str, ...] = ()  # of the manager's question
    gates: tuple[Gate, ...] = ()  # open ones; a deferred one does not hold the run
    autonomy: Autonomy = "guarded"
    guidance: dict[str, str] = Field(default_factory=dict)  # in force, by id
    alarm: float | None = None  # when a waiting or sleeping run goes on by itself
    behind: str | None = None  # the run that holds its folder
    retry_at: float | None = None  # while a provider is waited out
    interrupted: bool = False  # it has work to do, and no process serves it
    standing: bool = False
    triggers: Triggers = Field(default_factory=Triggers)
    unanswered: int = 0  # wake events that its manager has yet to answer
    unread: int = 0  # messages in its outbox
    breakpoints: tuple[str, ...] = ()
    next_action: NextAction | None = None
    parent: str | None = None
    forked_at: int | None = None  # the last event that it shares with its parent
    contest: str | None = None  # shared by the forks that try one contract
    trial: TrialOf | None = None  # an experiment attends to it; a fork or a follow-up is the person's again
    accepted: bool = False  # stopped by the person, who overruled its closing audit
    imported_from: str | None = None  # the format
    trouble: Literal["damaged", "newer"] | None = None  # with what it has stored; the rest is then as last known
    trouble_detail: str = ""
    answer: str | None = None
    created_at: float
    updated_at: float

    @property
    def ended(self) -> bool:
        return self.status in get_args(Ending)

    @property
    def needs_person(self) -> bool:
        held = self.reason is not None and not self.behind and (self.reason != "paused" or self.interrupted)
        return not self.trial and self.trouble != "newer" and (held or bool(self.gates))

    @property
    def going(self) -> bool:
        """It needs a worker, and nobody else."""
        return self.status == "running" or self.behind is not None


def summarise(run_id: str, state: State) -> Summary:
    verified, nodes = state.plan.progress()
    hold, turn, origin = state.hold, state.turn, state.origins[-1] if state.origins else None
    retrying = turn if turn and turn.retry_at and not hold and not state.in_flight else None
    detail = (
        state.ended.answer.headline if state.ended else hold.detail if hold else retrying.trouble if retrying else ""
    )
    if state.imported and state.imported.outcome not in detail:
        detail = f"{state.imported.outcome} {detail}"
    if state.status == "sleeping" and state.agenda.sleep:
        detail = state.agenda.sleep.reason
    return Summary(
        id=run_id,
        status=state.status,
        reason=hold.reason if hold else None,
        detail=detail,
        title=one_line(state.config.goal, 200),
        round=state.round,
        max_rounds=state.config.limits.round_cap,
        last_seq=state.seq,
        workspace=state.imported.folder if state.imported else state.config.workspace,
        usage=UsageSummary.of(sum(state.own_spend.values(), Spend())),
        inherited_usage=UsageSummary.of(sum(state.inherited.values(), Spend())) if origin else None,
        usage_by_role={role: UsageSummary.of(state.own_spend.get(role, Spend())) for role in ROLES},
        models={role: state.config.models.of(role).id for role in ROLES},
        scripted=state.config.scripted,
        soft_caps=state.config.soft_caps,
        protection=state.protection,
        nodes_verified=verified,
        nodes=nodes,
        choices=state.question.choices if state.question else (),
        gates=state.open_gates,
        autonomy=state.config.autonomy,
        guidance={key: given.text for key, given in state.guidance.items()},
        alarm=state.alarm,
        behind=hold.behind if hold else None,
        retry_at=retrying.retry_at if retrying else None,
        standing=state.config.standing is not None,
        triggers=state.config.triggers,
        unanswered=len(state.agenda.wakes),
        unread=sum(item.drawer == "outbox" and not item.read for item in state.desk.values()),
        breakpoints=tuple(point.spec for point in state.config.breakpoints if point.enabled),
        next_action=NextAction.of(state),
        parent=origin.parent if origin else None,
        forked_at=origin.seq if origin else None,
        contest=origin.contest if origin else None,
        trial=None if origin or state.follow_ups else state.config.trial,
        accepted=state.accepted,
        imported_from=state.imported.format if state.imported else None,
        answer=state.ended.answer.text() if state.ended else None,
        created_at=state.created_at,
        updated_at=state.at,
    )

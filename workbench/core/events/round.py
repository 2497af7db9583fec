"""Contracts, checks, verdicts and facts."""

from workbench.core.events.base import CheckPurpose, Event
from workbench.core.plan_edits import PlanEdit
from workbench.core.results import CheckResult
from workbench.core.verdicts import Contract, Fact, Verdict


class RoundStarted(Event):
    kind = "round_started"
    number: int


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
    by_audit: bool = False  # and not by its check, which therefore cannot restore it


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


class StallNoted(Event):
    """The manager is told that its rounds are getting nowhere."""

    kind = "stall_noted"
    text: str


class ExecutorEscalated(Event):
    kind = "executor_escalated"
    model: str
    why: str

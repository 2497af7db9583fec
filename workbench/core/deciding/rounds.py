"""The round: manage, execute, audit. It proposes the next action while no turn is open."""

from typing import assert_never

from workbench.core.actions import Action, OpenTurn, RecordRound, TakeSnapshot, emit
from workbench.core.deciding import checks, linear, waking
from workbench.core.deciding.answer import compose
from workbench.core.events import FinishRefused, RoundStarted, RunEnded, RunHeld
from workbench.core.plan import DONE
from workbench.core.state import Closing, State, Work
from workbench.core.text import one_line
from workbench.core.verdicts import describe_check

_MOST_CLOSING_AUDITS = 2  # files that never stop changing, such as a server's log, must not block the end


def propose(state: State) -> Action:
    if linear.is_linear(state) and (action := _linear(state)):
        return action
    match state.stage:
        case "between":
            return _scan(state, TakeSnapshot("round")) or _baseline(state) or _standing(state) or _next_round(state)
        case "rest":
            return waking.rest(state)
        case "manage":
            return _scan(state, TakeSnapshot("round")) or OpenTurn("manager")
        case "execute":
            return OpenTurn("executor")
        case "audit":
            assert state.work
            return _scan(state, TakeSnapshot("work")) or _audit(state, state.work)
        case "settle":
            slow_too = _top_level_closed(state)
            return (
                _scan(state, TakeSnapshot("audit"))
                or _standing(state, slow_too=slow_too)
                or _record(state)
                or _next_round(state)
            )
        case "close":
            return (
                _await_gates(state)
                or _scan(state, TakeSnapshot("finish"))
                or _final_checks(state)
                or OpenTurn("auditor")
            )
        case "confirm":
            assert state.closing
            return _scan(state, TakeSnapshot("audit")) or _confirm(state, state.closing)
        case _:
            assert_never(state.stage)


def _linear(state: State) -> Action | None:
    """Where a run with no manager and no auditor differs."""
    match state.stage, state.work:
        case "between", _:
            return _await_gates(state)  # there is no other work to go on with
        case "manage", _:
            return _scan(state, TakeSnapshot("round")) or linear.assign(state)
        case "audit", Work() as work:
            return _scan(state, TakeSnapshot("work")) or linear.judge(state, work)
        case "settle", Work() as work:
            return _record(state) or linear.end(state, work)
    return None


def _scan(state: State, snapshot: TakeSnapshot) -> Action | None:
    return None if state.scanned else snapshot


def _next_round(state: State) -> Action:
    return waking.catch_up(state) or emit(RoundStarted(number=state.round + 1))


def _record(state: State) -> Action | None:
    work = state.work
    due = state.plugins.recorders and work and work.verdict and work.verdict.passed and not work.recorded
    return RecordRound() if due else None


def _baseline(state: State) -> Action | None:
    return checks.first_due(state, (check for check in state.config.checks if check not in state.checks), "baseline")


def _standing(state: State, *, slow_too: bool = False) -> Action | None:
    return (
        checks.first_due(state, checks.standing(state), "standing", slow_too=slow_too)
        or checks.first_due(state, state.config.checks, "person", slow_too=slow_too)
        or _fact_changes(state)
    )


def _fact_changes(state: State) -> Action | None:
    changes = checks.fact_changes(state)
    return (checks.to_bisect(state) or emit(*changes)) if changes else None


def _audit(state: State, work: Work) -> Action:
    own = [criterion.check for criterion in work.contract.criteria if criterion.check]
    return checks.first_due(state, own, "criterion") or _standing(state) or OpenTurn("auditor")


def _top_level_closed(state: State) -> bool:
    if not state.work or state.work.contract.node not in state.plan.nodes:
        return False
    return state.plan.status(state.plan.lineage(state.work.contract.node)[-1].id) in DONE


def _await_gates(state: State) -> Action | None:
    if not state.deferred:
        return None
    gate = state.deferred[0]
    return emit(RunHeld(reason="gate", detail=f"All else is done. {gate.node} waits for you: {one_line(gate.subject)}"))


def _final_checks(state: State) -> Action | None:
    owed = [f"The person asked for {node.id}, which is still open: {node.title}" for node in state.plan.owed()]
    if state.tampered:
        owed.append(f"Protected files differ, and must be put back: {', '.join(state.tampered)}")
    if owed:
        return emit(FinishRefused(reasons=tuple(owed)))
    required = checks.required(state)
    if due := checks.first_due(state, required, "finish") or _fact_changes(state):
        return due
    results = ((check, state.checks[check].result) for check in required)
    reasons = tuple(describe_check(check, result, 1500) for check, result in results if not result.passed)
    return emit(FinishRefused(reasons=reasons)) if reasons else None


def _confirm(state: State, closing: Closing) -> Action:
    assert closing.verdict
    if not closing.verdict.passed:
        return emit(FinishRefused(reasons=(f"The closing audit failed.\n{closing.verdict.failure()}",)))
    if pending := _final_checks(state):
        return pending
    if state.agenda.wakes:
        return emit(FinishRefused(reasons=("An event has come that you have not seen yet.",)))
    if state.unheard:
        return emit(FinishRefused(reasons=("The person has given guidance that nobody has heard yet.",)))
    if closing.verdict.tree != state.tree and closing.audits < _MOST_CLOSING_AUDITS:
        return OpenTurn("auditor")
    return emit(RunEnded(status="verified", answer=compose(state, "Verified: the goal passed its closing audit.")))

"""How events move the round along, and what they leave in the plan and the facts."""

from workbench.core import events as e
from workbench.core.deciding.sharing import is_persons
from workbench.core.frozen import replace
from workbench.core.plan import DONE
from workbench.core.planning import apply_edits
from workbench.core.state import CheckState, Closing, Stage, State, Work
from workbench.core.text import excerpt, one_line
from workbench.core.verdicts import Fact, Verdict

_NEWS, _ROUNDS, _NOTES, _LEDGER = 12, 8, 4, 80


def fold_round(state: State, record: e.Record) -> State:
    match event := record.event:
        case e.SnapshotTaken():
            return _snapshot(state, event)
        case e.RoundStarted():
            reviewed = tuple(review for review in state.reviewed if review == "plan")
            return replace(
                state, round=event.number, stage="manage", work=None, reviewed=reviewed, barren=state.barren + 1
            )
        case e.StallNoted():
            return replace(tell_manager(state, event.text), stall_noted=state.round)
        case e.ExecutorEscalated():
            return replace(state, escalated=True)
        case e.TurnEnded() if event.role == "manager":
            return _manager_ended(state, event)
        case e.PlanEdited():
            return replace(state, plan=apply_edits(state.plan, event.edits, by_person=record.author == "person"))
        case e.CheckRetired():
            return _retired(state, event)
        case e.ContractAssigned():
            return _assigned(state, event)
        case e.ToolFinished() if event.role == "executor" and state.work and event.tool != "report":
            return _entered(state, state.work, event)
        case e.WorkReported() if state.work:
            note = f"Round {state.round}: {excerpt(event.notes or event.summary, 1000)}"
            state = replace(state, work=replace(state.work, report=event), last_report=event)
            return _enter(replace(state, notes=(*state.notes, note)[-_NOTES:]), "audit")
        case e.CheckFinished():
            return _checked(state, event, record.seq)
        case e.VerdictReached():
            return _judged(state, event.verdict, record.seq)
        case e.FactVerified():
            return _verified(state, event.fact)
        case e.FactBroken():
            return _broken(state, event)
        case e.FactRestored():
            return _restored(state, state.facts[event.fact])
        case e.FinishProposed():
            return _enter(replace(state, closing=Closing(event.summary)), "close")
        case e.FinishRefused():
            state = tell_manager(state, "Your `finish` was refused:\n" + excerpt("\n".join(event.reasons), 6000))
            return replace(_summed_up(state, "finish refused"), stage="between", closing=None)
        case e.RunEnded(status="claimed") if state.work and not state.work.verdict:
            node = replace(state.plan.nodes[state.work.contract.node], status="claimed")
            return _enter(replace(state, plan=state.plan.put(node), work=None), "between")
        case e.RunEnded():
            return _enter(abandon_work(state), "between")
    return state


def tell_manager(state: State, news: str) -> State:
    return replace(state, news=(*state.news, news)[-_NEWS:])


def abandon_work(state: State) -> State:
    node = state.plan.nodes.get(state.work.contract.node) if state.work else None
    if node and node.status == "active":
        state = replace(state, plan=state.plan.put(replace(node, status="open")))
    return replace(state, work=None, closing=None)


def _enter(state: State, stage: Stage) -> State:
    return replace(state, stage=stage, scanned=False)


def _summed_up(state: State, line: str) -> State:
    return replace(state, rounds=(*state.rounds, f"Round {state.round}: {line}")[-_ROUNDS:])


def _snapshot(state: State, event: e.SnapshotTaken) -> State:
    if event.changed:
        paths = excerpt(", ".join(change.path for change in event.changes), 600)
        when = "during the audit" if event.cause == "audit" else "between calls"
        who = "by the person" if is_persons(state, event.cause) else "by the person or a process left running"
        state = tell_manager(state, f"Files changed {when}, {who}: {paths}")
    if event.surroundings is None:
        return state
    # With the sandbox off, checks look at the live machine, which no snapshot describes.
    live = not state.config.sandbox.enabled and event.cause in ("work", "finish")
    stamp = state.stamp + (live or event.surroundings != state.surroundings)
    return replace(state, scanned=True, surroundings=event.surroundings, stamp=stamp, omitted=event.omitted)


def _manager_ended(state: State, event: e.TurnEnded) -> State:
    if event.outcome == "answered":
        return replace(state, news=())
    if event.outcome in ("timeout", "no_answer"):
        state = tell_manager(state, f"Your last turn ended without a decision: {event.detail}")
        return _enter(_summed_up(state, "the manager decided nothing"), "between")
    return state


def _assigned(state: State, event: e.ContractAssigned) -> State:
    plan = apply_edits(state.plan, [event.edit]) if event.edit else state.plan
    node = plan.nodes[event.contract.node]
    plan = plan.put(replace(node, status="active", attempts=node.attempts + (node.status != "active")))
    if any(above.id == plan.first for above in plan.lineage(node.id)):
        plan = replace(plan, first=None)
    return replace(state, plan=plan, stage="execute", work=Work(event.contract, state.tree), closing_failed=False)


def _verified(state: State, fact: Fact) -> State:
    """Mending what broke is needed, but it is no progress: two contracts can break each other for ever."""
    known = any((other.text, other.check) == (fact.text, fact.check) for other in state.facts.values())
    return replace(with_fact(state, fact), barren=state.barren if known and not state.config.standing else 0)


def _retired(state: State, event: e.CheckRetired) -> State:
    plan = state.plan
    for node in state.plan.nodes.values():
        if any(criterion.check == event.check for criterion in node.criteria):
            criteria = tuple(
                c.model_copy(update={"check": None}) if c.check == event.check else c for c in node.criteria
            )
            plan = plan.put(replace(node, criteria=criteria))
    for fact in state.facts.values():
        if fact.check == event.check:
            state = with_fact(state, fact.model_copy(update={"status": "retired"}))
    return replace(state, plan=plan, retired=(*state.retired, event))


def _entered(state: State, work: Work, event: e.ToolFinished) -> State:
    if event.outcome == "invalid":
        return state
    outcome = f"exit {event.exit_code}" if event.exit_code else event.outcome
    tool = f"{event.tool} (made unasked)" if event.unasked else event.tool
    ledger = (*work.ledger, f"{tool}: {excerpt(event.subject, 400)} → {outcome}")
    if len(ledger) > _LEDGER:
        # Refused calls and commands say most about conduct, so reading goes first.
        dull = (i for i, line in enumerate(ledger) if line.startswith(("read_", "search")) and line.endswith("→ ok"))
        ran = (i for i, line in enumerate(ledger) if not line.endswith("→ denied"))
        oldest = next(dull, next(ran, 0))
        ledger = ledger[:oldest] + ledger[oldest + 1 :]
    effects = state.effects + bool(state.turn and state.turn.tools.get(event.tool))
    return replace(state, work=replace(work, ledger=ledger, calls=work.calls + 1), effects=effects)


def _checked(state: State, event: e.CheckFinished, seq: int) -> State:
    before, passed = state.checks.get(event.check), event.result.passed
    kept = event.result.model_copy(update={"output": excerpt(event.result.output, 600)}) if passed else event.result
    check = CheckState(
        kept,
        state.stamp,
        state.effects,
        doubted=bool(before and before.result.passed and event.result.outcome in ("failed", "timeout")),
        flaky=bool(before and before.flaky) or (event.rerun and passed),
        baseline=passed if event.purpose == "baseline" and not before else before.baseline if before else None,
        passed_at=seq if passed else None,
        at=state.at,
    )
    if before and not passed:
        check = replace(check, passed_at=before.passed_at, bisected=before.bisected, culprit=before.culprit)
    return replace(state, checks={**state.checks, event.check: check})


def _judged(state: State, verdict: Verdict, seq: int) -> State:
    if verdict.node is None:
        closing = state.closing and replace(state.closing, verdict=verdict, audits=state.closing.audits + 1)
        return _enter(replace(state, closing=closing, closing_failed=not verdict.passed), "confirm")
    node = state.plan.nodes[verdict.node]
    node = replace(node, status="verified" if verdict.passed else "failed", failure=verdict.failure(), verdict_seq=seq)
    state = _summed_up(state, f"{node.id} {one_line(verdict.title, 120)} → {node.status}")
    state = replace(
        state,
        plan=state.plan.put(replace(node, failures=0 if verdict.passed else node.failures + 1)),
        work=state.work and replace(state.work, verdict=verdict),
        escalated=state.escalated and not verdict.passed,
        last_failed_round=state.last_failed_round if verdict.passed else state.round,
    )
    return _enter(state, "settle")


def with_fact(state: State, fact: Fact) -> State:
    return replace(state, facts={**state.facts, fact.id: fact})


def _broken(state: State, event: e.FactBroken) -> State:
    fact = state.facts[event.fact]
    if event.by_audit:  # its verdict has failed the node
        return with_fact(state, fact.model_copy(update={"status": "retired"}))
    node = state.plan.nodes.get(fact.node or "")
    if node and node.status in (*DONE, "stale"):
        state = replace(state, plan=state.plan.put(replace(node, status="stale", failure=event.evidence)))
    state = tell_manager(state, f"Verified work broke, so {fact.node} is open again: {one_line(fact.text, 200)}")
    return with_fact(state, fact.model_copy(update={"status": "stale"}))


def _restored(state: State, fact: Fact) -> State:
    state = with_fact(state, fact.model_copy(update={"status": "verified"}))
    node = state.plan.nodes.get(fact.node or "")
    if not node or node.status != "stale":
        return state
    own = [other for other in state.facts.values() if other.node == node.id]
    holding = {(other.text, other.check) for other in own if other.status == "verified"}
    if any(other.status == "stale" for other in own) or any((c.text, c.check) not in holding for c in node.criteria):
        return state
    return replace(state, plan=state.plan.put(replace(node, status="verified", failure="")))

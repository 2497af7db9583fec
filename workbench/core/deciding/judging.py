"""From the auditor's answer and the checks' results to a verdict and its facts."""

from workbench.core.calling.role_tools import Finding, GiveVerdict
from workbench.core.deciding import checks
from workbench.core.errors import BadInput
from workbench.core.events import Event, FactBroken, FactVerified, VerdictReached
from workbench.core.plan import Criterion, Node, Plan
from workbench.core.state import State, Turn
from workbench.core.text import excerpt
from workbench.core.verdicts import Fact, Judgement, Objection, Verdict

_MOST_FINDINGS = 8


def audit_criteria(state: State) -> dict[str, Criterion]:
    """By id: the contract's criteria, or for the closing audit the goal and the constraints."""
    if state.closing or not state.work:
        criteria = [
            Criterion(text=f"The goal is met: {state.config.goal}"),
            *(Criterion(text=f"The follow-up request is met: {text}") for text in state.follow_ups),
            *(Criterion(text=f"What the person asked for is done: {node.title}") for node in _unjudged(state.plan)),
            *(Criterion(text=f"This constraint is kept: {text}") for text in state.config.constraints),
        ]
    else:
        criteria = list(state.work.contract.criteria)
    return {f"c{number}": criterion for number, criterion in enumerate(criteria, 1)}


def _unjudged(plan: Plan) -> list[Node]:
    """The person's nodes that were split up. Each part had its audit, and nobody has yet judged the whole."""
    return [
        n for n in plan.nodes.values() if "added" in n.pins and plan.is_heading(n) and plan.status(n.id) == "verified"
    ]


def judge(state: State, turn: Turn, answer: GiveVerdict) -> list[Event]:
    """Raises BadInput for a verdict that must be asked for again."""
    criteria = audit_criteria(state)
    found = _by_id(criteria, answer.criteria)
    judged = tuple(_judgement(state, key, criterion, found[key]) for key, criterion in criteria.items())
    # The person's checks speak for the goal. The manager's speak only for its own criteria.
    vouched = state.closing is not None and bool(state.config.checks)
    blind = [item.id for item in judged if item.met and not item.check]
    if blind and not turn.looks_seen and not vouched:
        raise BadInput(
            f"Refused: no check covers {', '.join(blind)}, and you have not looked at the workspace. "
            "Look with `shell` or `read_file`, read the result, and then call `verdict` again."
        )
    objections = tuple(Objection(kind=flag.kind, evidence=flag.evidence) for flag in answer.flags)
    findings = [excerpt(text.strip(), 1000) for text in answer.facts if text.strip()] if turn.looks_seen else []
    verdict = _verdict(state, judged, objections, tuple(findings[:_MOST_FINDINGS]))
    return [VerdictReached(verdict=verdict), *_facts(state, verdict), *_refuted(state, verdict)]


def fail_closed(state: State, why: str) -> VerdictReached:
    judged = tuple(_judgement(state, key, criterion, None) for key, criterion in audit_criteria(state).items())
    return VerdictReached(verdict=_verdict(state, judged, (Objection(kind="no_verdict", evidence=why),), ()))


def _by_id(criteria: dict[str, Criterion], findings: list[Finding]) -> dict[str, Finding]:
    found = {finding.id: finding for finding in findings}
    problems = [f"{key} is missing" for key in criteria if key not in found]
    problems += [f"there is no {excerpt(key, 40)!r}" for key in found if key not in criteria]
    problems += [f"{f.id} is both met and not met" for f in findings if f.met != found[f.id].met]
    if problems:
        raise BadInput(f"Refused: {'; '.join(problems)}. Judge each of {', '.join(criteria)} once, by that id.")
    return found


def _judgement(state: State, key: str, criterion: Criterion, finding: Finding | None) -> Judgement:
    result = state.checks[criterion.check].result if criterion.check else None
    return Judgement(
        id=key,
        text=criterion.text,
        met=bool(finding and finding.met) and (result is None or result.passed),
        evidence=finding.evidence if finding else "Not judged.",
        auditor_met=finding.met if finding else None,
        check=criterion.check,
        check_result=result,
    )


def _verdict(
    state: State, judged: tuple[Judgement, ...], objections: tuple[Objection, ...], findings: tuple[str, ...]
) -> Verdict:
    assert state.tree
    if state.tampered:
        objections = (*objections, Objection(kind="protected", evidence=", ".join(state.tampered)))
    contract = state.work.contract if state.work and not state.closing else None
    return Verdict(
        node=contract.node if contract else None,
        revision=contract.revision if contract else 0,
        title=state.plan.nodes[contract.node].title if contract else "Closing audit",
        tree=state.tree,
        passed=all(item.met for item in judged) and not objections,
        criteria=judged,
        objections=objections,
        findings=findings,
        screenshots=state.turn.screenshots if state.turn else (),
    )


def _facts(state: State, verdict: Verdict) -> list[Event]:
    """Each met criterion counts, even in a failed verdict, unless the work as a whole is in doubt."""
    if verdict.node is None or verdict.objections:
        return []
    claims = {(item.text, item.check): item.evidence for item in verdict.criteria if item.met}
    if verdict.passed:  # what an auditor saw of failed work is about to change
        claims = claims | {
            (text, None): "Seen by the auditor." for text in verdict.findings if (text, None) not in claims
        }
    known = {(fact.text, fact.check): fact.id for fact in checks.live_facts(state) if fact.node == verdict.node}
    events: list[Event] = []
    number = len(state.facts)
    for (text, check), evidence in claims.items():
        number += (text, check) not in known
        fact = Fact(
            id=known.get((text, check), f"f{number}"),
            text=text,
            evidence=excerpt(evidence, 600),
            node=verdict.node,
            round=state.round,
            at=state.at,
            tree=verdict.tree,
            check=check,
        )
        events.append(FactVerified(fact=fact))
    return events


def _refuted(state: State, verdict: Verdict) -> list[Event]:
    """Facts from an earlier audit of the node, whose criteria this auditor finds unmet."""
    unmet = {(item.text, item.check): item.evidence for item in verdict.criteria if item.auditor_met is False}
    return [
        FactBroken(fact=fact.id, text=fact.text, evidence=unmet[fact.text, fact.check], by_audit=True)
        for fact in checks.live_facts(state)
        if fact.status == "verified" and fact.node == verdict.node and (fact.text, fact.check) in unmet
    ]

"""The final answer. It is put together from verified state, so no model can write a claim into it."""

from workbench.core.deciding import checks
from workbench.core.plan import DONE
from workbench.core.state import State
from workbench.core.text import one_line
from workbench.core.verdicts import Answer, check_outcome

_UNFINISHED = {
    "open": "Not done",
    "active": "Not finished",
    "claimed": "Claimed, not verified",
    "failed": "Failed its audit",
    "stale": "No longer verified",
    "blocked": "Blocked by a gate",
}


def compose(state: State, headline: str) -> Answer:
    verdict = state.closing.verdict if state.closing else None
    conclusion: list[str] = []
    later: list[str] = []
    if verdict and verdict.passed:
        conclusion = [*verdict.findings, *dict.fromkeys(judged.evidence for judged in verdict.criteria)]
        if verdict.tree != state.tree:
            later = ["Files changed again after the closing audit looked at them. The checks were run on the new ones."]
    facts = [fact.text for fact in checks.live_facts(state) if fact.status == "verified"]
    failing: list[str] = []
    for check in state.config.checks:
        if result := checks.current(state, check):
            (facts if result.passed else failing).append(f"Your check `{check}` {check_outcome(result)}.")
    return Answer(
        headline=headline,
        conclusion=tuple(conclusion),
        verified=tuple(dict.fromkeys(facts)),
        caveats=(*failing, *loose_ends(state), *later),
    )


def loose_ends(state: State) -> list[str]:
    """What the closing audit and the person must both hear of."""
    plan, lines = state.plan, []
    for node, _ in plan.walk():
        status, title = plan.status(node.id), one_line(node.title, 160)
        if node.status == "dropped":
            lines.append(f"Dropped: {title} ({node.id}). Reason: {node.drop_reason}")
        elif node.status == "accepted":
            lines.append(f"Accepted by the person, not verified: {title} ({node.id}). Reason: {node.acceptance}")
        elif status not in (*DONE, "dropped") and not plan.is_heading(node):
            lines.append(f"{_UNFINISHED[status]}: {title} ({node.id})")
    lines += [f"Retired check `{retired.check}`. Reason: {retired.reason}" for retired in state.retired]
    flaky = [check for check, known in state.checks.items() if known.flaky]
    return lines + [f"Flaky check `{check}`: it failed, then passed on the same files." for check in flaky]

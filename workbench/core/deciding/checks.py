"""Which checks bind the run, and which of them are due."""

from collections.abc import Iterable

from workbench.core.actions import Bisect, RunCheck
from workbench.core.bisection import culprit_words
from workbench.core.events import CheckPurpose, Event, FactBroken, FactRestored
from workbench.core.plan import Plan
from workbench.core.results import CheckResult
from workbench.core.state import State
from workbench.core.verdicts import Fact, describe_check

SLOW_SECONDS = 60
VERIFIER = "verify:"  # begins a check that a plugin makes
QUICK_SECONDS = 10  # such a check is bisected unasked


def live_facts(state: State) -> list[Fact]:
    """Verified and stale facts, without those whose node or criterion is gone."""
    return [fact for fact in state.facts.values() if fact.status != "retired" and _counts(state.plan, fact)]


def _counts(plan: Plan, fact: Fact) -> bool:
    if fact.node is None:
        return True
    node = plan.nodes.get(fact.node)
    if node is None or plan.status(node.id) == "dropped" or (node.status == "accepted" and fact.status == "stale"):
        return False
    return not node.withdrawn or all((gone.text, gone.check) != (fact.text, fact.check) for gone in node.withdrawn)


def standing(state: State) -> list[str]:
    return list(dict.fromkeys(fact.check for fact in live_facts(state) if fact.check))


def required(state: State) -> list[str]:
    """All that must pass at the finish."""
    nodes = (node for node in state.plan.nodes.values() if state.plan.status(node.id) not in ("dropped", "accepted"))
    of_nodes = [criterion.check for node in nodes for criterion in node.criteria if criterion.check]
    return list(dict.fromkeys([*state.config.checks, *of_nodes, *standing(state)]))


def current(state: State, check: str) -> CheckResult | None:
    """The check's result, if it still holds for the present files."""
    known = state.checks.get(check)
    if not known or known.doubted or known.stamp != state.stamp:
        return None
    return known.result if known.result.passed or known.effects == state.effects else None


def first_due(state: State, checks: Iterable[str], purpose: CheckPurpose, *, slow_too: bool = True) -> RunCheck | None:
    for check in checks:
        known = state.checks.get(check)
        rerun = bool(known and known.doubted and known.stamp == state.stamp)
        slow = known and known.result.seconds > SLOW_SECONDS
        if rerun or (current(state, check) is None and (slow_too or not slow)):
            return RunCheck(check, purpose, rerun)
    return None


def to_bisect(state: State) -> Bisect | None:
    """With the sandbox off, checks see the live machine, and no past snapshot."""
    for fact in live_facts(state) if state.config.sandbox.enabled else ():
        if fact.status == "verified" and fact.check and (result := current(state, fact.check)):
            known = state.checks[fact.check]
            quick = result.seconds <= QUICK_SECONDS and not fact.check.startswith(VERIFIER)
            if not result.passed and quick and known.passed_at and not known.bisected:
                return Bisect(fact.check, known.passed_at)
    return None


def fact_changes(state: State) -> list[Event]:
    """Facts whose standing check has just broken, or holds again."""
    changes: list[Event] = []
    for fact in live_facts(state):
        if not fact.check or not (result := current(state, fact.check)):
            continue
        if fact.status == "verified" and not result.passed:
            evidence = f"It broke in round {state.round}. {describe_check(fact.check, result, 2000)}"
            if culprit := state.checks[fact.check].culprit:
                evidence += f"\n{culprit_words(culprit)}\n{culprit.diff}".rstrip()
            changes.append(FactBroken(fact=fact.id, text=fact.text, evidence=evidence))
        elif fact.status == "stale" and result.passed:
            changes.append(FactRestored(fact=fact.id, text=fact.text))
    return changes

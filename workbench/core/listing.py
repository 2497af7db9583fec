"""The plan and the facts as lines of text, cut to a size however long the run."""

import re
from collections.abc import Sequence

from workbench.core.clock import when
from workbench.core.deciding import checks
from workbench.core.plan import CLOSED, Node, Plan
from workbench.core.state import State
from workbench.core.text import count, excerpt, one_line
from workbench.core.verdicts import Fact

_RECALL = 6000


def node_line(plan: Plan, node: Node, depth: int = 0) -> str:
    status = plan.status(node.id)
    line = f"{'  ' * depth}{node.id} ({status}) {node.title}"
    if node.insisted:
        line += " (the person's)"
    if status in CLOSED:
        return line
    if plan.first == node.id:
        line += " (THE PERSON WANTS THIS NEXT)"
    if waiting := plan.waits_for(node.id):
        line += f" (after {', '.join(waiting)})"
    if node.attempts:
        line += f" ({count(node.attempts, 'attempt')})"
    for criterion in node.criteria:
        check = f" [check: {excerpt(criterion.check, 300)}]" if criterion.check else ""
        line += f"\n{'  ' * depth}  - {one_line(criterion.text, 200)}{check}"
    return line


def plan_lines(plan: Plan, limit: int) -> str:
    """Unfinished nodes come first when room is short, then the latest finished ones."""
    walked = list(plan.walk())
    unfinished = [place for place, (node, _) in enumerate(walked) if plan.status(node.id) not in CLOSED]
    finished = sorted(set(range(len(walked))) - set(unfinished), reverse=True)
    # The next in line and the newest both matter; what lies between can be recalled.
    order = [*unfinished[:8], *reversed(unfinished[8:])]
    order = [*sorted(order, key=lambda place: not walked[place][0].insisted), *finished]
    lines: dict[int, str] = {}
    for place in order:
        line = node_line(plan, *walked[place])
        if lines and len(line) > limit:
            break
        lines[place], limit = line, limit - len(line)
    return _joined([lines[place] for place in sorted(lines)], len(walked), "node")


def is_unconfirmed(state: State, fact: Fact) -> bool:
    """In a standing run the world moves on, so a fact holds only for a while after its audit or its check."""
    standing, known = state.config.standing, state.checks.get(fact.check or "")
    confirmed = max(fact.at, known.at if known and known.result.passed else 0)
    return standing is not None and fact.status == "verified" and state.at - confirmed > standing.fresh_seconds


def fact_line(state: State, fact: Fact) -> str:
    check = f" [standing check: {excerpt(fact.check, 200)}]" if fact.check else ""
    stale = "NO LONGER TRUE: " if fact.status == "stale" else ""
    if is_unconfirmed(state, fact):
        stale = f"UNCONFIRMED since {when(fact.at, state.config.zone)}: "
    return f"{fact.id} ({fact.node}, round {fact.round}) {stale}{one_line(fact.text, 400)}{check}"


def fact_lines(state: State, limit: int, about: str = "") -> str:
    """The latest facts; or with `about`, those that share the most words with it."""
    facts, words = checks.live_facts(state), _words(about)
    ranked = sorted(facts, key=lambda f: (f.status == "stale", len(words & _words(f.text)), f.round), reverse=True)
    shown: set[str] = set()
    for fact in ranked:
        limit -= len(fact_line(state, fact))
        if limit < 0:
            break
        shown.add(fact.id)
    return _joined([fact_line(state, fact) for fact in facts if fact.id in shown], len(facts), "fact")


def recall(state: State, query: str) -> str:
    entries = [
        f"{fact_line(state, fact)}\n  Evidence: {one_line(fact.evidence, 300)}" for fact in checks.live_facts(state)
    ]
    for node in state.plan.nodes.values():
        failure = f"\n  Last failure: {excerpt(node.failure, 800)}" if node.failure else ""
        entries.append(node_line(state.plan, node) + failure)
    words = _words(query)
    scored = sorted(((len(words & _words(entry)), place) for place, entry in enumerate(entries)), reverse=True)
    found = "\n".join(entries[place] for score, place in scored[:20] if score)
    return found[:_RECALL] or "No fact or node has any of those words."


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _joined(lines: Sequence[str], total: int, noun: str) -> str:
    more = [f"({count(total - len(lines), noun)} not shown)"] if total > len(lines) else []
    return "\n".join([*lines, *more])

"""The top of the report: how the run stands now."""

from workbench.core import events as e
from workbench.core.deciding import checks
from workbench.core.messages import ROLES
from workbench.core.state import Spend, State
from workbench.exchange.exporting.html.landmarks import Landmarks
from workbench.exchange.exporting.html.page import Page
from workbench.exchange.exporting.source import Source

_ROOM = 150_000  # bytes, for each list
_TONES = {"verified": "good", "claimed": "claim", "failed": "bad", "waiting": "attention"}


def sections(source: Source, page: Page, marks: Landmarks) -> dict[str, object]:
    state, summary = source.state, source.summary
    facts = [fact for fact in reversed(checks.live_facts(state)) if fact.status == "verified"]
    nodes = list(state.plan.walk())
    plan = page.fit((page.part("node", node, depth, state.plan.status(node.id)) for node, depth in nodes), _ROOM)
    verified = page.fit((page.part("fact", fact) for fact in facts), _ROOM)
    setbacks = page.fit(
        (
            page.part("setback", each, source.describe(each), _mended(state, each.event))
            for each in _newest(source, marks)
        ),
        _ROOM,
    )
    spent = {role: state.own_spend[role] for role in ROLES if role in state.own_spend}
    return {
        "status": source.status,
        "headline": _headline(source),
        "tone": _TONES.get(summary.status, "quiet"),
        "unread": [item for item in state.desk.values() if item.drawer == "outbox" and not item.read],
        "own_checks": [(check, checks.current(state, check)) for check in state.config.checks],
        "facts": (verified[::-1], page.leave_out(len(verified), len(facts), "verified fact")),
        "setbacks": (setbacks[::-1], page.leave_out(len(setbacks), marks.all_setbacks, "failure")),
        "plan": (plan, page.leave_out(len(plan), len(nodes), "plan node", "the first")),
        "spent": spent,
        "total": sum(spent.values(), Spend()),
    }


def _headline(source: Source) -> str:
    """Without the status, which stands above it."""
    headline = source.state.ended.answer.headline if source.state.ended else ""
    rest = source.redactor.text(headline).removeprefix(f"{source.status}: ")
    return rest[:1].upper() + rest[1:]


def _newest(source: Source, marks: Landmarks) -> list[e.Record]:
    return [source.redacted(record) for record in reversed(marks.setbacks)]


def _mended(state: State, event: e.Event) -> bool:
    if isinstance(event, e.FactBroken):
        return event.fact in state.facts and state.facts[event.fact].status == "verified"
    if isinstance(event, e.VerdictReached) and (node := event.verdict.node):
        return node in state.plan.nodes and state.plan.status(node) == "verified"
    return state.status == "verified"

"""Gates, and what the person did to the run. Each row says whose act it was."""

import json
from collections.abc import Iterator, Sequence

from workbench.client.describe import describe
from workbench.core import events as e
from workbench.core.config import RunConfig
from workbench.core.gates import Gate
from workbench.core.text import count, duration, visible
from workbench.ui.gates.words import heading
from workbench.ui.transcript.canvas.blocks import Block, Head, Ink, Row, Span
from workbench.ui.transcript.rows import cards, files
from workbench.ui.transcript.rows.bodies import folded, output, under, words
from workbench.ui.transcript.rows.safe import brief
from workbench.ui.transcript.rows.scene import Scene

_ANSWERS: dict[str, tuple[str, Ink, str]] = {
    "approved": ("check", "accent", "You approved"),
    "denied": ("cross", "accent", "You denied"),
    "deferred": ("clock", "attention", "Deferred while you were away:"),
    "lifted": ("dot", "muted", "No longer asked, after a change of controls:"),
}
_LISTS = (e.PlanEdited, e.GuidanceWithdrawn, e.FactRetracted, e.VerdictOverruled)


def row_for(scene: Scene, record: e.Record) -> Row | None:
    """None for an event of another kind, or one that its description serves."""
    match event := record.event:
        case e.GateOpened():
            return _gate(scene, event.gate)
        case e.GateAnswered():
            return _answer(scene, event)
        case e.ControlsChanged():
            return _act("settings", "You changed the controls", [words("\n".join(_changes(_before(scene), event)))])
        case e.LimitsChanged():
            return _act("settings", f"You set the caps: {event.limits.in_words()}", [])
        case e.RulesRead():
            return _rules(scene, event)
        case e.RunResumed():
            said = "You resumed the run" if record.author == "person" else "The run went on by itself"
            return Row([Head("play", "muted", (Span(said, "muted"),))], above=3, below=3)
        case e.FilesRolledBack():
            body = [*files.changes(scene, event), *(words(f"Left as it is: {c}", "attention") for c in event.conflicts)]
            title = f"You rolled round {event.number} back: {count(event.changed, 'file')}"
            return cards.card(
                "person", "accent", title if event.tree else f"Your rollback of round {event.number} failed", body
            )
    if isinstance(event, _LISTS) and (line := describe(record)) and line.tone == "person":
        return _act("person", line.title, [words(line.body)] if line.body else [])
    return None


def _act(icon: str, title: str, body: Sequence[Block]) -> Row:
    return Row(under(Head(icon, "accent", (Span(brief(title), "accent", bold=True),)), body), above=5, below=5)


def _gate(scene: Scene, gate: Gate) -> Row:
    def body() -> list[Block]:
        exact = gate.detail or gate.arguments.get("command") or _json(gate.arguments)
        language = "" if gate.kind not in ("call", "check") else "diff" if gate.detail else "bash"
        return [words(gate.why, "muted"), *output(scene, visible(str(exact)), language=language)]

    subject = Span(
        f"  {brief(gate.subject)}" if gate.kind not in ("plan", "result") else "", mono=gate.kind in ("call", "check")
    )
    spans = (Span(heading(gate), "attention"), subject)
    return Row(folded(scene, "shield", "attention", spans, body, (Span(f"gate {gate.id}", "muted"),)), gate.role, 3, 2)


def _answer(scene: Scene, event: e.GateAnswered) -> Row:
    icon, ink, said = _ANSWERS[event.answer]
    said = "You edited and approved" if event.arguments is not None else said
    spans = (Span(f"{said} {event.gate}", ink, bold=ink == "accent"), Span(f"  {brief(event.subject)}", "muted"))
    body: list[Block] = [words(event.reason)] if event.reason else []
    body += output(scene, _json(event.arguments), language="json") if event.arguments is not None else []
    aside = (Span("outside the sandbox", "attention"),) if event.outside else ()
    return Row(under(Head(icon, ink, spans, aside), body), above=3, below=4)


def _rules(scene: Scene, event: e.RulesRead) -> Row:
    ignored = [rule for rule in event.unvetted if rule.effect == "allow"]
    in_force = [*event.rules, *(rule for rule in event.unvetted if rule not in ignored)]
    lines = [f"{rule.effect} `{rule.pattern}` ({rule.scope})" for rule in in_force]
    lines += [f"allow `{rule.pattern}` (ignored until you trust the file, under Controls)" for rule in ignored]
    untrusted = f", {len(ignored)} not trusted yet" if ignored else ""
    ink: Ink = "attention" if ignored else "muted"
    spans = (Span(f"Project and user rules: {len(in_force)} in force{untrusted}", ink),)
    return Row(folded(scene, "settings", ink, spans, lambda: [words("\n".join(lines) or "None.", "muted")]), None, 3, 3)


def _before(scene: Scene) -> e.ControlsChanged | RunConfig:
    (last,) = scene.run.log.before(scene.seq, 1, kinds=[e.RunCreated.kind, e.ControlsChanged.kind])
    assert isinstance(last.event, e.RunCreated | e.ControlsChanged)
    return last.event.config if isinstance(last.event, e.RunCreated) else last.event


def _changes(old: e.ControlsChanged | RunConfig, new: e.ControlsChanged) -> Iterator[str]:
    if old.autonomy != new.autonomy:
        yield f"Autonomy: {old.autonomy} → {new.autonomy}"
    if old.reviews != new.reviews:
        yield f"Reviews: {', '.join(new.reviews) or 'none'}"
    if old.away_seconds != new.away_seconds:
        yield (
            f"Gates are deferred after {duration(new.away_seconds)}" if new.away_seconds else "Gates are never deferred"
        )
    if old.protect != new.protect:
        yield f"Protected: {', '.join(f'`{glob}`' for glob in new.protect) or 'nothing'}"
    yield from (f"Added to the run: {rule.effect} `{rule.pattern}`" for rule in new.rules if rule not in old.rules)
    yield from (f"Removed from the run: {rule.effect} `{rule.pattern}`" for rule in old.rules if rule not in new.rules)


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)

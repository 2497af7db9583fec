"""The milestones of a run: what was asked, assigned, claimed, judged and concluded."""

from collections.abc import Sequence

from workbench.client.describe import Line
from workbench.core import events as e
from workbench.core.verdicts import Contract, Judgement, Verdict
from workbench.ui.looks import shot_caption
from workbench.ui.transcript.canvas.blocks import Block, Card, Head, Ink, Item, Para, Row, Span
from workbench.ui.transcript.rows.bodies import folded, output, prose, under, words
from workbench.ui.transcript.rows.calls import check_words
from workbench.ui.transcript.rows.files import pictures
from workbench.ui.transcript.rows.safe import brief, clean, clipped
from workbench.ui.transcript.rows.scene import Scene

_MOST_LISTED = 60
_ENDINGS: dict[e.Ending, tuple[str, Ink, str]] = {
    "verified": ("verified", "good", "Verified"),
    "claimed": ("claim", "claim", "Claimed"),
    "imported": ("file", "muted", "Imported"),
    "failed": ("failed", "bad", "Not verified"),
    "stopped": ("stop", "muted", "Stopped"),
}


def card(icon: str, ink: Ink, title: str, body: Sequence[Block], note: str = "", aside: str = "") -> Row:
    spans = (Span(brief(title), ink, bold=True), Span(f"   {brief(note)}" if note else "", "muted"))
    head = Head(icon, ink, spans, (Span(aside, ink),) if aside else ())
    return Row([Card(ink, under(head, body), dashed=ink == "claim")], above=6, below=4)


def goal(scene: Scene, event: e.RunCreated) -> Row:
    config = event.config
    body = [*prose(scene, config.goal), *_listed("Constraints", config.constraints)]
    if config.checks:
        body += [_caption("Your checks"), *(Para((_command(check),)) for check in config.checks[:_MOST_LISTED])]
    body += _listed("Protected", [f"`{glob}`" for glob in config.protect])
    body += _listed("Rules", [f"{rule.effect} `{rule.pattern}`" for rule in config.rules])
    if config.copy_of:
        body += _listed("In a copy", [f"The run works in a copy of `{config.copy_of}`.", *event.notes])
    return Row(card("person", "accent", "Goal", body).blocks, above=12, below=4)


def contract(scene: Scene, assigned: Contract) -> Row:
    body = prose(scene, assigned.goal)
    for index, criterion in enumerate(assigned.criteria):
        check = [Para((_command(criterion.check),), gap=0)] if criterion.check else []
        body.append(Item([words(criterion.text), *check], "open", gap=4 if index else 8))
    return card("contract", "manager", "Contract", body, assigned.node)


def claim(scene: Scene, who: str, summary: str, notes: str = "") -> Row:
    body = prose(scene, summary)
    if notes:
        body += folded(scene, "", "muted", (Span("Hand-over notes", "muted"),), lambda: prose(scene, notes, "muted"))
    return card("claim", "claim", "Claimed", body, f"by the {who}", "not verified")


def verdict(scene: Scene, judged: Verdict) -> Row:
    body: list[Block] = []
    for objection in judged.objections:
        title = Para((Span(objection.title, "bad", bold=True),))
        body.append(Item([title, words(objection.evidence)], "flag", "bad", gap=6))
    body += map(_judgement, judged.criteria)
    if judged.screenshots:
        body.append(_caption("The auditor's screenshots"))
    for shot in judged.screenshots:
        body += [*pictures(scene, (shot.image,)), Para((Span(brief(shot_caption(shot.caption)), "muted"),), 0.92)]
    body += _listed("The auditor also saw", judged.findings)
    met = f"{sum(item.met for item in judged.criteria)} of {len(judged.criteria)} met"
    what = f"{judged.node}: {judged.title}" if judged.node else "closing audit"
    if judged.passed:
        return card("verified", "good", "Verified", body, what, met)
    return card("failed", "bad", "Audit failed" if judged.audited else "Your checks failed", body, what, met)


def fact(scene: Scene, event: e.FactVerified) -> Row:
    found = event.fact
    spans = (Span(f"Verified fact {brief(found.id)}  ", "good"), Span(brief(found.text).replace("`", "")))

    def body() -> list[Block]:
        standing = [Para((Span("Standing check  ", "muted"), _command(found.check)))] if found.check else []
        return [words(found.text), words(found.evidence, "muted"), *standing]

    blocks = folded(scene, "shield", "good", spans, body)
    return Row(blocks, below=6 if len(blocks) > 1 else 1)


def regression(scene: Scene, event: e.FactBroken) -> Row:
    evidence = folded(scene, "", "muted", (Span("Evidence", "muted"),), lambda: output(scene, event.evidence))
    return card("stale", "bad", "Regression", [words(event.text), *evidence], f"{event.fact} no longer holds")


def question(scene: Scene, event: e.QuestionAsked) -> Row:
    return card("question", "attention", "The manager asks", [*prose(scene, event.question), *_bullets(event.choices)])


def hold(event: e.RunHeld, line: Line) -> Row:
    """Quiet, since the banner says it too while it is in force."""
    head = Head("pause" if event.reason == "paused" else "alert", "attention", (Span(brief(line.title), "attention"),))
    return Row(under(head, [words(line.body, "muted")] if line.body else []), above=6, below=4)


def ending(event: e.RunEnded) -> Row:
    icon, ink, title = _ENDINGS[event.status]
    headline = event.answer.headline.removeprefix(f"{title}: ").removeprefix(f"{title}. ")
    body: list[Block] = [Para(words(headline[:1].upper() + headline[1:]).spans, 1.12)]
    for caption, lines in event.answer.sections():
        body += _listed(caption, lines)
    return Row(card(icon, ink, f"Run {title.lower()}", body).blocks, above=16, below=4)


def _judgement(item: Judgement) -> Item:
    ink: Ink = "good" if item.met else "bad"
    said = Para((Span("Met  " if item.met else "Not met  ", ink, bold=True), *words(item.text).spans))
    blocks: list[Block] = [said, *([words(item.evidence, "muted")] if item.evidence.strip() else [])]
    if item.check and item.check_result:
        passed = item.check_result.passed
        overruled = ", which overrules the auditor" if item.auditor_met and not passed else ""
        outcome = Span(f"Check {check_words(item.check_result)}{overruled}  ", "muted" if passed else "bad")
        blocks.append(Para((outcome, _command(item.check))))
    return Item(blocks, "check" if item.met else "cross", ink, gap=6)


def _command(command: str) -> Span:
    return Span(clean(clipped(command)), "muted", mono=True)


def _caption(text: str) -> Para:
    return Para((Span(text, "muted", bold=True),), 0.92, gap=8)


def _listed(caption: str, lines: Sequence[str]) -> list[Block]:
    return [_caption(caption), *_bullets(lines)] if lines else []


def _bullets(lines: Sequence[str]) -> list[Block]:
    more = [f"And {len(lines) - _MOST_LISTED:,} more."] if len(lines) > _MOST_LISTED else []
    return [Item([words(line)], marker="•") for line in (*lines[:_MOST_LISTED], *more)]

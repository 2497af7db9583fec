"""The rows of an imported run. Its audits look like claims, since nothing here checked them."""

from workbench.client.describe import describe
from workbench.core import events as e
from workbench.ui.transcript.canvas.blocks import Head, Row, Span
from workbench.ui.transcript.rows.bodies import folded, prose, under, words
from workbench.ui.transcript.rows.cards import card
from workbench.ui.transcript.rows.files import pictures
from workbench.ui.transcript.rows.safe import brief
from workbench.ui.transcript.rows.scene import Scene

_SHORT_NOTE = 600


def row_for(scene: Scene, record: e.Record) -> Row | None:
    match event := record.event:
        case e.RunImported() if line := describe(record):
            return card("file", "muted", line.title, [words(text, "muted") for text in line.body.splitlines()])
        case e.TurnImported():
            return Row([Head("", "muted", (Span(brief(event.label), "muted", bold=True),), rule=True)], above=14)
        case e.VerdictImported():
            title = f"Their audit {'passed' if event.passed else 'failed'}"
            return card("claim", "claim", title, [words(event.text)], event.title, "not verified here")
        case e.MessageImported():
            return _message(scene, event)
    return None


def _message(scene: Scene, event: e.MessageImported) -> Row:
    images = pictures(scene, event.images)
    if event.voice == "user":
        return card("person", "accent", event.title, [*prose(scene, event.text), *images])
    if event.voice == "contract":
        return card("contract", "manager", event.title, prose(scene, event.text))
    if event.voice == "claim":
        return card("claim", "claim", event.title, prose(scene, event.text), aside="not verified")
    title = Span(brief(event.title), "muted" if event.voice == "system" else "text")
    if event.voice == "note" and len(event.text) <= _SHORT_NOTE:
        body = [words(event.text, "muted")] if event.text else []
        return Row(under(Head("dot", "muted", (title,)), [*body, *images]), above=3, below=3)
    spans = (title, Span(f"   {brief(event.text[:300])}", "muted", italic=True))
    return Row([*folded(scene, "dot", "muted", spans, lambda: [words(event.text, "muted", len(event.text))]), *images])

"""A role's turn: its heading, and what its model says, as it streams and once it is logged."""

from dataclasses import dataclass, field

from workbench.core import events as e
from workbench.core.messages import Delta, Text, Thinking
from workbench.core.text import count
from workbench.ui.transcript.canvas.blocks import Block, Head, Row, Span, Spans
from workbench.ui.transcript.rows import calls
from workbench.ui.transcript.rows.bodies import folded, prose, under, words
from workbench.ui.transcript.rows.safe import brief
from workbench.ui.transcript.rows.scene import Scene

_STOPS = {
    "length": "The reply was cut at the output limit.",
    "refusal": "The model refused.",
    "rejected": "The provider could not fit the reply to the tools.",
}
_PROBLEMS = {
    "transient": "The provider did not answer",
    "auth": "The provider refused the key",
    "quota": "The provider's credit or quota is spent",
    "context": "The request was too long for the model",
    "rejected": "The provider refused the request",
    "interrupted": "The model's reply was interrupted",
}


@dataclass
class Draft:
    """A reply in the making."""

    request: int = 0
    thinking: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    tool: str | None = None  # the call that is being written
    arguments: str = ""  # their last few characters
    written: int = 0

    def add(self, delta: Delta) -> None:
        if delta.kind != "tool_call":
            (self.text if delta.kind == "text" else self.thinking).append(delta.text)
            return
        if self.tool is None or (delta.tool and delta.tool != self.tool):
            self.tool, self.arguments, self.written = delta.tool, "", 0
        self.arguments, self.written = (self.arguments + delta.text)[-60:], self.written + len(delta.text)


def heading(scene: Scene, event: e.TurnStarted) -> Row:
    request = scene.pager.following(scene.seq, (e.ModelRequested, e.TurnStarted))
    asked = request.event if request else None
    model = asked.model if isinstance(asked, e.ModelRequested) else scene.config.models.of(event.role).id
    label = "scripted, not a real model" if model.startswith("scripted:") else brief(model, 80)
    spans = (Span(event.role.capitalize(), event.role, bold=True), Span(f"   {label}", "muted"))
    aside = (Span("briefing", "muted"),)
    blocks = folded(scene, "dot", event.role, spans, lambda: prose(scene, event.opening, "muted"), aside)
    return Row(blocks, above=10, below=8 if len(blocks) > 1 else 1)


def is_shown(event: e.ModelReplied) -> bool:
    return event.purpose == "turn" and (event.stop != "end" or any(part.strip() for part in _said(event)))


def reply(scene: Scene, event: e.ModelReplied) -> Row:
    blocks = _speech(scene, *_said(event))
    if event.stop != "end":
        blocks.append(Head("alert", "attention", (Span(_STOPS[event.stop], "attention"),), gap=4))
    return Row(blocks, event.role, above=3, below=3)


def draft(scene: Scene, event: e.ModelRequested, so_far: Draft, aside: Spans) -> Row:
    """Laid out as `reply` will be, so that nothing moves when the log's version takes its place."""
    if event.purpose == "summary":
        return Row([Head("clock", "muted", (Span("Summarising earlier steps…", "muted"),), aside)], event.role)
    if event.purpose == "memory":
        return Row([Head("clock", "muted", (Span("Summarising its past…", "muted"),), aside)])
    thinking, text = "".join(so_far.thinking), "".join(so_far.text)
    blocks = _speech(scene, thinking, text, musing=not text.strip() and so_far.tool is None)
    if so_far.tool is not None:
        icon, spans = calls.title(so_far.tool, ("…" if so_far.written > 60 else "") + so_far.arguments)
        size = (Span(f"writing · {count(so_far.written, 'character')}", "accent"),)
        blocks.append(Head(icon, "accent", tuple(span._replace(ink="muted") for span in spans), size, gap=4))
    if not blocks:
        blocks = [Head("clock", "muted", (Span("Waiting for the model…", "muted"),), aside)]
    return Row(blocks, event.role, above=3, below=3)


def failure(event: e.ModelFailed, at: float) -> Row:
    aside = (Span(f"next try after {max(1, round(event.retry_at - at))} s", "muted"),) if event.retry_at else ()
    spans = (Span(_PROBLEMS[event.problem], "attention"), Span(f"   {brief(event.model, 80)}", "muted"))
    return Row(under(Head("alert", "attention", spans, aside), [words(event.message, "muted")]), event.role, below=4)


def _said(event: e.ModelReplied) -> tuple[str, str]:
    thinking = "\n\n".join(block.text for block in event.blocks if isinstance(block, Thinking))
    return thinking, "".join(block.text for block in event.blocks if isinstance(block, Text))


def _speech(scene: Scene, thinking: str, text: str, *, musing: bool = False) -> list[Block]:
    blocks: list[Block] = []
    if thinking.strip():
        latest = thinking[-2000:].strip().rpartition("\n")[2].rpartition(". ")[2]
        glimpse = "" if scene.fold("body").open else brief((latest if musing else thinking[:2000]).replace("**", ""))
        spans = (Span("Thinking  ", "accent" if musing else "muted"), Span(glimpse, "muted", italic=True))
        blocks += folded(scene, "thinking", spans[0].ink, spans, lambda: prose(scene, thinking, "muted"))
    return blocks + (prose(scene, text) if text.strip() else [])

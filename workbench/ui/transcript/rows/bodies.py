"""The parts that many rows share. Each is bounded, and offers the whole when it leaves something out."""

from collections.abc import Callable, Sequence

from workbench.core.text import count, excerpt
from workbench.ui.transcript.canvas.blocks import Block, Button, Code, CodeLine, Head, Ink, Item, Para, Span, Spans
from workbench.ui.transcript.rows.markdown import markdown
from workbench.ui.transcript.rows.safe import clean, clipped
from workbench.ui.transcript.rows.scene import Scene
from workbench.ui.transcript.rows.syntax import highlight

LONGEST_BODY = 16_000
MOST_LINES = 300
_LAST_LINES = 6
_END = 600


def under(head: Head, body: Sequence[Block]) -> list[Block]:
    return [head, Item(body, gap=4)] if body else [head]


def folded(
    scene: Scene, icon: str, ink: Ink, spans: Spans, body: Callable[[], Sequence[Block]], aside: Spans = ()
) -> list[Block]:
    fold = scene.fold("body")
    return under(Head(icon, ink, spans, aside, fold), body() if fold.open else ())


def prose(scene: Scene, text: str, ink: Ink = "text") -> list[Block]:
    head = _head(text)
    blocks = markdown(clean(head).strip(), ink)
    if rest := text[len(head) :].strip():
        blocks.append(whole(scene, "Open the whole text", text))
        end = "\n".join(clean(rest[-_END:]).split("\n")[-_LAST_LINES:])
        blocks.append(Para((Span(f"… {end}", ink),)))
    return blocks


def words(text: str, ink: Ink = "text", limit: int = 2000) -> Para:
    """A sentence or a few, in which only `code` is marked."""
    lines = clean(excerpt(text, limit)).strip().split("\n")
    pieces = "\n".join(lines if len(lines) <= 60 else [*lines[:30], "…", *lines[-30:]]).split("`")
    if len(pieces) % 2 == 0 or not all(pieces[1::2]):
        return Para((Span("`".join(pieces), ink),))
    return Para(tuple(Span(piece, ink, mono=at % 2 == 1, chip=at % 2 == 1) for at, piece in enumerate(pieces)))


def output(scene: Scene, text: str, ref: str | None = None, language: str = "") -> list[Block]:
    head = _head(text)
    lines = clean(head).strip("\n").split("\n")
    shown = [clipped(line) for line in lines]
    blocks: list[Block] = []
    if text.strip():
        blocks.append(Code([CodeLine(line) for line in highlight("\n".join(shown), language)]))
    if len(head) < len(text.rstrip()):
        blocks += [Para((Span("…", "muted"),)), *last_lines(text[len(head) :])]
    if ref:
        objects = scene.run.objects
        blocks.append(_opener(scene, "Open the whole output", lambda: objects.get(ref).decode(errors="replace")))
    elif len(head) < len(text.rstrip()) or shown != lines:
        blocks.append(whole(scene, "Open the whole text", text))
    return blocks


def last_lines(text: str) -> list[Block]:
    lines = [line for line in clean(text[-4000:]).split("\n") if line.strip()][-_LAST_LINES:]
    return [Code([CodeLine((Span(clipped(line, 240)),)) for line in lines])] if lines else []


def whole(scene: Scene, label: str, text: str) -> Button:
    return _opener(scene, f"{label} ({count(len(text), 'character')})", lambda: text)


def _opener(scene: Scene, label: str, load: Callable[[], str]) -> Button:
    return Button(label, lambda: scene.open(f"Event {scene.seq}", load, False), gap=4)


def _head(text: str) -> str:
    return "\n".join(text[:LONGEST_BODY].split("\n", MOST_LINES)[:MOST_LINES])

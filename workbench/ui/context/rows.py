"""A request's tokens by group, and its parts, as rows that open."""

from collections.abc import Callable, Mapping
from functools import partial

from workbench.client.history.context import Sent
from workbench.client.history.context_parts import Group, Part
from workbench.core.text import excerpt
from workbench.ui.diff.lines import parse
from workbench.ui.looks import compact
from workbench.ui.transcript.canvas import blocks as b
from workbench.ui.transcript.canvas.numbered import Numbered
from workbench.ui.transcript.rows.safe import brief, clean, clipped
from workbench.ui.widgets.marks import Ink

# Each in the names of the bar's colours, and of the rows'.
INKS: dict[Group, tuple[Ink, b.Ink]] = {
    "System prompt": ("manager", "manager"),
    "Tool schemas": ("quiet", "muted"),
    "Briefing": ("auditor", "auditor"),
    "Replies": ("person", "accent"),
    "Tool results": ("attention", "attention"),
    "Guidance and notes": ("bad", "bad"),
}
_CHANGES: dict[str, b.Ink] = {"new": "good", "changed": "attention", "removed": "bad"}
_SHOWN, _DIFF_LINES = 1500, 40


class PartRows(Numbered):
    def __init__(self, sent: Sent, open_text: Callable[[str, str, bool], None]) -> None:
        self._sent, self._open = sent, open_text
        self._parts = [*sent.parts, *sent.removed]
        self.last = len(self._parts) + 1

    def row(self, key: int, folds: Mapping[str, bool]) -> b.Row:
        if key == 1:
            return self._overview()
        part, opened = self._parts[key - 2], folds.get("text", False)
        marked = part.change != "same" and self._sent.previous
        aside = [b.Span(f"{part.change}  ", _CHANGES[part.change])] if marked else []
        aside += [] if part.change == "removed" else [b.Span(f"≈ {compact(part.tokens)}", "muted")]
        title = b.Span(brief(part.title), strike=part.change == "removed")
        head = b.Head("dot", INKS[part.group][1], (title,), tuple(aside), b.Fold("text", opened))
        return b.Row([head, *(self._body(part) if opened else ())], above=0, below=4 if opened else 0)

    def text(self, key: int, folds: Mapping[str, bool]) -> str:
        return self.row(key, folds).text()

    def _overview(self) -> b.Row:
        sent = self._sent
        groups = [
            b.Head("dot", INKS[group][1], (b.Span(group),), (b.Span(f"≈ {tokens:,}", "muted"),))
            for group, tokens in sent.by_group().items()
        ]
        tokens = b.Para((b.Span(sent.token_words(), "muted"),), 0.92)
        changes = b.Para((b.Span(sent.change_words(), "muted"),), 0.92)
        heading = b.Para((b.Span("In the order sent", bold=True),), gap=12)
        return b.Row([tokens, *groups, heading, changes], above=8, below=4)

    def _body(self, part: Part) -> list[b.Block]:
        whole = b.Button("Open the whole text", partial(self._open, part.title, part.text, False))
        if not part.diff:
            lines = [b.CodeLine((b.Span(clipped(line)),)) for line in clean(excerpt(part.text, _SHOWN)).split("\n")]
            return [b.Code(lines), whole]
        (file,) = parse(part.diff)
        changed = [file.coloured(line) for line in [line for line in file.lines if line.kind in "+-"][:_DIFF_LINES]]
        diff = b.Button("Open the whole diff", partial(self._open, part.title, part.diff, True))
        return [b.Code([b.CodeLine(line.spans, line.sign) for line in changed]), diff, whole]

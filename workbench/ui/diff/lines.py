"""A unified diff, read into files and numbered lines, and coloured for the transcript and the diff view alike."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from workbench.ui.transcript.canvas.blocks import CodeLine, Span, Spans
from workbench.ui.transcript.rows.safe import clean, clipped
from workbench.ui.transcript.rows.syntax import highlight

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_CHANGE, _NEAR = re.compile(r"(-+)(\++)"), 24


class Line(NamedTuple):
    kind: Literal["+", "-", " ", "hunk", "note"]
    raw: str
    old: int = 0
    new: int = 0


@dataclass
class FileDiff:
    path: str  # empty for text that belongs to no file
    header: str = ""
    change: Literal["added", "modified", "deleted"] = "modified"
    lines: list[Line] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    highest: int = 0  # line number

    def counts(self) -> Spans:
        counts = [Span(f"+{self.added:,}", "good")] if self.added else []
        return (*counts, *([Span(f"{' ' if counts else ''}−{self.removed:,}", "bad")] if self.removed else []))

    def title(self) -> Spans:
        note = {"added": "  new", "deleted": "  deleted", "modified": ""}[self.change]
        return Span(clean(clipped(self.path, 300)), mono=True), Span(note, "muted")

    def twin(self, number: int) -> Line | None:
        """The line that this one replaces, or is replaced by, where as many were added as removed."""
        first = max(0, number - _NEAR)
        signs = "".join(line.kind[0] for line in self.lines[first : number + _NEAR])
        for change in _CHANGE.finditer(signs):
            if change.start() <= number - first < change.end() and (size := len(change[1])) == len(change[2]):
                return self.lines[number + (size if self.lines[number].kind == "-" else -size)]
        return None

    def coloured(self, line: Line, twin: Line | None = None) -> CodeLine:
        digits = max(2, len(str(self.highest)))
        numbers = f"{line.old or '':>{digits}} {line.new or '':>{digits}}"
        if line.kind == "hunk" or line.kind == "note":
            return CodeLine((Span(clean(clipped(line.raw)), "muted"),), numbers=numbers if self.highest else "")
        code = clean(clipped(line.raw[1:])).replace("\n", "")
        spans = highlight(code, self.path.rpartition(".")[2])[0]
        return CodeLine(_stressed(spans, code, clean(clipped(twin.raw[1:]))) if twin else spans, line.kind, numbers)


def _stressed(spans: Spans, code: str, other: str) -> Spans:
    """What differs is bold, if the two lines have much in common."""
    start = _shared(code, other)
    end = len(code) - _shared(code[start:][::-1], other[start:][::-1])
    if end - start > 0.8 * len(code.strip()):
        return spans
    parts: list[Span] = []
    for span in spans:
        cuts = max(start, 0), max(end, 0)
        pieces = span.text[: cuts[0]], span.text[cuts[0] : cuts[1]], span.text[cuts[1] :]
        parts += [span._replace(text=text, bold=place == 1) for place, text in enumerate(pieces) if text]
        start, end = start - len(span.text), end - len(span.text)
    return tuple(parts)


def _shared(one: str, other: str) -> int:
    """The length of the beginning that they have in common."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (first, second) in pairs if first != second), min(len(one), len(other)))


def parse(text: str) -> list[FileDiff]:
    files: list[FileDiff] = []
    source = text.removesuffix("\n").split("\n") if text else []
    old = new = old_left = new_left = at = 0
    while at < len(source):
        raw, at = source[at], at + 1
        sign = raw[:1] or " "
        # Inside a hunk, "--- x" is the removed line "-- x": only the hunk's counts tell the two apart.
        if sign == "+" and new_left:
            files[-1].lines.append(Line("+", raw, 0, new))
            files[-1].added += 1
            new, new_left = new + 1, new_left - 1
        elif sign == "-" and old_left:
            files[-1].lines.append(Line("-", raw, old))
            files[-1].removed += 1
            old, old_left = old + 1, old_left - 1
        elif sign == " " and old_left and new_left:
            files[-1].lines.append(Line(" ", raw, old, new))
            old, new, old_left, new_left = old + 1, new + 1, old_left - 1, new_left - 1
        elif raw.startswith("--- ") and at < len(source) and source[at].startswith("+++ "):
            files.append(_file(raw, source[at]))
            at, old_left, new_left = at + 1, 0, 0
        else:
            files = files or [FileDiff("")]
            if hunk := _HUNK.match(raw):
                old, old_left, new, new_left = (int(number or 1) for number in hunk.groups())
                files[-1].highest = max(files[-1].highest, old + old_left, new + new_left)
            elif sign != "\\":
                old_left = new_left = 0  # the hunk was cut short
            files[-1].lines.append(Line("hunk" if hunk else "note", raw))
    return files


def _file(before: str, after: str) -> FileDiff:
    old, new = (line[4:].partition("\t")[0] for line in (before, after))
    header = f"{before}\n{after}"
    if new == "/dev/null":
        return FileDiff(old.removeprefix("a/"), header, "deleted")
    return FileDiff(new.removeprefix("b/"), header, "added" if old == "/dev/null" else "modified")

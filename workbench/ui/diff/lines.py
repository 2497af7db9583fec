"""A unified diff, read into files and numbered lines, and coloured for the transcript and the diff view alike."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from workbench.ui.transcript.canvas.blocks import CodeLine, Span, Spans
from workbench.ui.transcript.rows.safe import clean, clipped
from workbench.ui.transcript.rows.syntax import highlight

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")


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

    def coloured(self, line: Line) -> CodeLine:
        digits = max(2, len(str(self.highest)))
        numbers = f"{line.old or '':>{digits}} {line.new or '':>{digits}}"
        if line.kind == "hunk" or line.kind == "note":
            return CodeLine((Span(clean(clipped(line.raw)), "muted"),), numbers=numbers if self.highest else "")
        code = clean(clipped(line.raw[1:])).replace("\n", "")
        return CodeLine(highlight(code, self.path.rpartition(".")[2])[0], line.kind, numbers)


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

"""A read-only unified diff. Only the lines in view are coloured and laid out."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.ui.diff.lines import FileDiff, Line, parse
from workbench.ui.transcript.canvas.blocks import Code, Head, Row
from workbench.ui.transcript.canvas.numbered import Numbered
from workbench.ui.transcript.canvas.reader import Reader
from workbench.ui.transcript.rows.safe import clean


class DiffView(Reader):
    margins = (12, 8)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(_DiffRows(""), parent)
        self._text, self._tallest = "", 0
        self.setAccessibleName("Diff")

    def show_diff(self, text: str) -> None:
        """The same diff again keeps the scroll position and the selection."""
        if not text.strip():
            self.show_message("No differences.")
        elif text != self._text:
            self._text, self.placeholder, rows = text, "", _DiffRows(text)
            self.setAccessibleDescription(rows.summary())
            self.show_rows(rows)

    def show_message(self, text: str) -> None:
        self._text, self.placeholder = "", clean(text[:2000])
        self.setAccessibleDescription(self.placeholder)
        self.show_rows(_DiffRows(""))

    def fit_rows(self, tallest: int) -> None:
        """From now on it is as tall as its wrapped lines, up to that."""
        self._tallest, height, key = tallest, 16, 0
        while height < tallest and (key := key + 1) <= self.strip.rows.last:
            height += self.strip.sheet(key).height
        self.setFixedHeight(max(60, min(height, tallest)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._tallest and event.size().width() != event.oldSize().width():
            self.fit_rows(self._tallest)

    def text(self) -> str:
        """The diff that is shown, or the message."""
        return self._text or self.placeholder


class _DiffRows(Numbered):
    def __init__(self, text: str) -> None:
        self._files = parse(text)
        self._starts = [1, *(1 + end for end in accumulate(len(f.lines) + bool(f.header) for f in self._files))]
        self.last = self._starts[-1] - 1

    def summary(self) -> str:
        files = [file for file in self._files[:20] if file.path]
        return clean("; ".join(f"{file.path[:300]}: {file.added} added, {file.removed} removed" for file in files))

    def row(self, key: int, folds: Mapping[str, bool]) -> Row:
        file, line, number = self._find(key)
        if line is None:
            path, note = file.title()
            head = Head("file", "muted", (path._replace(bold=True), note), file.counts(), rule=True)
            return Row([head], above=8 if key == 1 else 18, below=2)
        twin = file.twin(number) if line.kind in "+-" else None
        room = 4 if line.kind == "hunk" else 0
        return Row([Code([file.coloured(line, twin)], framed=False)], above=room, below=room)

    def text(self, key: int, folds: Mapping[str, bool]) -> str:
        file, line, _ = self._find(key)
        return clean(file.header if line is None else line.raw)

    def _find(self, key: int) -> tuple[FileDiff, Line | None, int]:
        index = bisect_right(self._starts, key) - 1
        file = self._files[index]
        number = key - self._starts[index] - bool(file.header)
        return file, file.lines[number] if number >= 0 else None, number

"""Text as numbered, highlighted rows. Only the stretch in view is highlighted."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from workbench.ui.transcript.canvas.blocks import Code, CodeLine, Row
from workbench.ui.transcript.canvas.numbered import Numbered
from workbench.ui.transcript.rows.safe import clean, clipped
from workbench.ui.transcript.rows.syntax import highlight

_ENOUGH, _MOST, _LONG_LINE = 2500, 5500, 300  # characters; the highlighter takes no more


class Listing(Numbered):
    def __init__(self, lines: Sequence[str], language: str = "", *, numbered: bool = True) -> None:
        self._lines, self._language = lines, language
        self._digits = len(str(len(lines))) if numbered else 0
        self._starts = _stretches(lines)
        self._cleaned = -1, ""  # the stretch that was last asked for
        self.last = len(lines)

    def row(self, key: int, folds: Mapping[str, bool]) -> Row:
        place = bisect_right(self._starts, key - 1) - 1
        start, end = self._starts[place : place + 2]
        if start != self._cleaned[0]:
            lines = (clean(clipped(line)).replace("\n", "\ufffd") for line in self._lines[start:end])
            self._cleaned = start, "\n".join(lines)
        code = self._cleaned[1]
        number = f"{key:>{self._digits}}" if self._digits else ""
        line = CodeLine(highlight(code, self._language)[key - 1 - start], numbers=number)
        return Row([Code([line], framed=False)], above=6 if key == 1 else 0, below=0)

    def text(self, key: int, folds: Mapping[str, bool]) -> str:
        return clean(self._lines[key - 1])


def _stretches(lines: Sequence[str]) -> list[int]:
    """Where each starts: if it can, before a top-level block, where a lexer needs to know nothing of what is above."""
    starts, size = [0], 0
    for index, line in enumerate(lines):
        above = lines[index - 1]
        fresh = size > _ENOUGH and not above and line[:1].strip()
        if index and (fresh or size + len(line) > _MOST or max(len(line), len(above)) > _LONG_LINE):
            starts.append(index)
            size = 0
        size += len(line) + 1
    return [*starts, len(lines)]

"""Selected text, which may span any number of rows."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from workbench.ui.transcript.canvas.shaping import between, units
from workbench.ui.transcript.canvas.sheet import END, START, Caret
from workbench.ui.transcript.canvas.strip import Strip


class Point(NamedTuple):
    key: int
    caret: Caret


@dataclass(frozen=True)
class Selection:
    anchor: Point
    head: Point

    def __bool__(self) -> bool:
        return self.anchor != self.head

    def within(self, key: int) -> tuple[Caret, Caret] | None:
        first, last = sorted((self.anchor, self.head))
        if not self or not first.key <= key <= last.key:
            return None
        return first.caret if key == first.key else START, last.caret if key == last.key else END

    def rekeyed(self, old: int, new: int) -> "Selection":
        return Selection(*(Point(new, end.caret) if end.key == old else end for end in (self.anchor, self.head)))

    def text(self, strip: Strip, most_rows: int) -> str:
        parts: list[str] = []
        key = strip.rows.after(min(self.anchor, self.head).key - 1)
        while key and (covered := self.within(key)):
            if len(parts) == most_rows:
                parts.append(f"\n[… only the first {most_rows:,} rows were copied …]")
                break
            piece = strip.text(key) if covered == (START, END) else strip.sheet(key).copy(*covered)
            parts.append(strip.rows.joint(key) + piece if parts else piece)
            key = strip.rows.after(key)
        return "".join(parts)


NOTHING = Selection(Point(0, START), Point(0, START))


def word_at(strip: Strip, point: Point) -> Selection:
    index, offset = point.caret
    texts = strip.sheet(point.key).texts
    whole = texts[index].whole if index < len(texts) else ""
    at = len(between(whole, 0, offset))
    for word in re.finditer(r"\w+(?:[-./]\w+)*", whole):
        if word.start() <= at <= word.end():
            return Selection(*(Point(point.key, (index, units(whole[:edge]))) for edge in word.span()))
    return NOTHING

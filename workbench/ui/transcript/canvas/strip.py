"""The stretch of rows that is in view. No total height exists: a position is a row and an offset into it."""

import time
from collections import OrderedDict
from collections.abc import Iterator
from typing import NamedTuple

from workbench.ui.transcript.canvas.blocks import Rows
from workbench.ui.transcript.canvas.layout import lay_out
from workbench.ui.transcript.canvas.shaping import Shaper
from workbench.ui.transcript.canvas.sheet import Sheet

MOST_SHEETS = 250
_BELOW_LAST = 14


class Place(NamedTuple):
    key: int
    offset: int = 0


NOWHERE = Place(0)


class Strip:
    def __init__(self, rows: Rows, shaper: Shaper) -> None:
        self.rows, self.shaper = rows, shaper
        self.width = self.height = 1
        self.top = self.end = NOWHERE  # `end` is the top when the last row is at the bottom
        self.following = False
        self.folds: dict[int, dict[str, bool]] = {}
        self.sheets: OrderedDict[int, Sheet] = OrderedDict()

    @property
    def at_end(self) -> bool:
        return self.top >= self.end

    def sheet(self, key: int) -> Sheet:
        if key not in self.sheets:
            self.sheets[key] = lay_out(self.rows.row(key, self.folds.get(key, {})), self.shaper, self.width)
            if len(self.sheets) > MOST_SHEETS:
                self.sheets.popitem(last=False)
        self.sheets.move_to_end(key)
        return self.sheets[key]

    def text(self, key: int) -> str:
        return self.rows.text(key, self.folds.get(key, {}))

    def nearest(self, key: int) -> int | None:
        return self.rows.before(key + 1) or self.rows.after(key)

    def visible(self) -> Iterator[tuple[int, int, Sheet]]:
        """Each row's key, the y of its top, and its sheet."""
        key, y = self.rows.after(self.top.key - 1), -self.top.offset
        while key and y < self.height:
            sheet = self.sheet(key)
            yield key, y, sheet
            key, y = self.rows.after(key), y + sheet.height

    def moved(self, place: Place, pixels: int) -> Place:
        key, offset = place.key, place.offset + pixels
        while offset < 0 and (earlier := self.rows.before(key)):
            key, offset = earlier, offset + self.sheet(earlier).height
        while key and offset >= (height := self.sheet(key).height) and (later := self.rows.after(key)):
            key, offset = later, offset - height
        return Place(key, max(offset, 0))

    def prepare(self, seconds: float) -> bool:
        """Lays out the last screen of rows, for about so long. Whether it is done."""
        deadline, key, height = time.monotonic() + seconds, self.rows.last + 1, 0
        while height < self.height and (key := self.rows.before(key) or 0):
            if height and key not in self.sheets and time.monotonic() > deadline:
                return False
            height += self.sheet(key).height
        return True

    def settle(self, *, tight: bool = False) -> None:
        """After any change. Unless `tight`, a tail that shrinks a little leaves room instead of bouncing."""
        last = self.rows.before(self.rows.last + 1)
        if last is None:
            self.top = self.end = NOWHERE
            return
        self.end = self.moved(Place(last, self.sheet(last).height + _BELOW_LAST), -self.height)
        if self.following and self.top < self.end:
            self.top = self.end
        key = self.nearest(self.top.key) or last
        self.top = self.moved(Place(key, self.top.offset if key == self.top.key else 0), 0)
        if self.top > (self.end if tight else self.moved(self.end, self.height // 3)):
            self.top = self.end

    def scroll(self, pixels: int) -> None:
        if not pixels or not self.top.key:
            return
        before, self.top = self.top, min(self.moved(self.top, pixels), max(self.end, self.top))
        if self.top != before or pixels > 0:
            self.following = self.at_end and pixels > 0

    def position(self, place: Place) -> float:
        """In keys, for the scrollbar."""
        if not place.key:
            return 0
        span = (self.rows.after(place.key) or self.rows.last + 1) - place.key
        return place.key - 1 + span * min(place.offset / self.sheet(place.key).height, 1)

    def go_to(self, position: float) -> None:
        if key := self.nearest(int(position) + 1):
            span = (self.rows.after(key) or self.rows.last + 1) - key
            self.top = min(Place(key, max(0, round((position + 1 - key) / span * self.sheet(key).height))), self.end)
            self.following = self.at_end

"""An agent's own records, which stay exact where summaries do not: notes, calendar, contacts and messages."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Literal
from zoneinfo import ZoneInfo

from workbench.core import clock
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen

Drawer = Literal["notebook", "calendar", "contacts", "inbox", "outbox"]
MOST_ITEMS, LONGEST_TEXT, LONGEST_TITLE = 1000, 8000, 200  # in a drawer; the oldest messages leave it for the log
_MOST_OCCURRENCES = 40_000
_FREQUENCIES = ("HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")


class Item(Frozen):
    drawer: Drawer
    id: str = ""  # a note's or a contact's title in lower case; else a number, or an imported calendar's own id
    title: str
    text: str = ""
    at: float = 0.0  # when it was written
    by_person: bool = False
    read: bool = False  # of the outbox, by the person
    # Of the calendar:
    start: float | None = None
    end: float | None = None
    zone: str = "UTC"  # in which it repeats
    repeat: str = ""  # an iCalendar RRULE
    skipped: tuple[float, ...] = ()
    all_day: bool = False
    wakes: bool = False

    @property
    def key(self) -> str:
        return f"{self.drawer}/{self.id}"

    def occurrences(self, after: float) -> Iterator[float]:
        if self.start is None:
            return
        moments = (moment.timestamp() for moment in self._repeats()) if self.repeat else iter([self.start])
        # dateutil meets a flaw such as a ninth Monday only in some months, and the fold must not fail there.
        with suppress(ValueError, LookupError, OverflowError):
            yield from (at for at in moments if at > after and at not in self.skipped)

    def line(self, zone: str, at: float | None = None) -> str:
        """`at`: which occurrence of a calendar entry."""
        if self.start is None:
            dated = f"{clock.when(self.at, zone)} " if self.drawer in ("inbox", "outbox") else ""
            return f"{dated}{self.title}{' (by the person)' * self.by_person}: {self.text}".removesuffix(": ")
        marks = [f"id {self.id}", *([f"repeats {self.repeat}"] if self.repeat else []), *(["wakes you"] * self.wakes)]
        return f"{clock.when(at or self.start, zone)} {self.title} ({', '.join(marks)}) {self.text}".strip()

    def _repeats(self) -> Iterator[datetime]:
        from dateutil.rrule import rrulestr

        assert self.start is not None
        return islice(
            rrulestr(self.repeat, dtstart=datetime.fromtimestamp(self.start, ZoneInfo(self.zone))), _MOST_OCCURRENCES
        )


def checked(item: Item) -> Item:
    item = item.model_copy(
        update={"title": " ".join(item.title.split()), "repeat": item.repeat.strip().upper().removeprefix("RRULE:")}
    )
    if not item.title or len(item.title) > LONGEST_TITLE:
        raise BadInput(f"A title needs 1 to {LONGEST_TITLE} characters.")
    if len(item.text) > LONGEST_TEXT:
        raise BadInput(f"The text has {len(item.text):,} characters, and {LONGEST_TEXT:,} is the limit. Split it.")
    if (item.drawer == "calendar") != (item.start is not None):
        raise BadInput("A calendar entry, and nothing else, needs a start.")
    if any(at is not None and not clock.EARLIEST <= at <= clock.LATEST for at in (item.start, item.end)):
        raise BadInput("An entry must lie in the years 1900 to 2200.")
    if item.end is not None and (item.start is None or item.end < item.start):
        raise BadInput("The entry ends before it starts.")
    if item.repeat:
        _check_repeat(item)
    return item


def _check_repeat(item: Item) -> None:
    parts = dict(part.partition("=")[::2] for part in item.repeat.split(";"))
    try:
        if parts.get("FREQ") not in _FREQUENCIES or int(parts.get("INTERVAL", 1)) < 1 or "\n" in item.repeat:
            raise ValueError(f"FREQ must be one of {', '.join(_FREQUENCIES)}, and INTERVAL at least 1")
        if parts["FREQ"] == "HOURLY" and parts.keys() & {"BYSETPOS", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"}:
            raise ValueError("an hourly rule cannot pick days of the month or the year")  # it may search for minutes
        if not _comes_soon(item) or next(item._repeats(), None) is None:
            raise ValueError("it never comes, or not for decades")
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise BadInput(f"{item.repeat!r} is not a rule such as FREQ=WEEKLY;BYDAY=MO: {error}.") from error


def _comes_soon(item: Item) -> bool:
    """dateutil searches up to the year 9999, for minutes. So it is asked about a year near that, with the same days."""
    from dateutil.rrule import rrulestr

    start = clock.local(item.start or 0, item.zone)
    twin = start.replace(year=9944 + (start.year - 1944) % 28, tzinfo=None)
    endless = ";".join(part for part in item.repeat.split(";") if not part.startswith("UNTIL="))
    return next(iter(rrulestr(endless, dtstart=twin)), None) is not None

"""What a drawer shows, in which order, and in which words."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from workbench.core import clock
from workbench.core.desk import Item

Tab = Literal["messages", "notebook", "calendar", "contacts"]
REPEATS = {
    "Every day": "FREQ=DAILY",
    "Every weekday": "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
    "Every week": "FREQ=WEEKLY",
    "Every month": "FREQ=MONTHLY",
    "Every year": "FREQ=YEARLY",
}


@dataclass(frozen=True)
class Entry:
    item: Item
    zone: str  # the run's
    next_at: float | None = None  # of a calendar entry that is still to come

    @property
    def when(self) -> str:
        item = self.item
        if item.start is None:
            return clock.when(item.at, self.zone)
        at = self.next_at or item.start
        if item.all_day:
            return f"{clock.local(at, item.zone):%a %Y-%m-%d}, all day"
        lasts = f", for {clock.lapse(item.end - item.start)}" if item.end and item.end > item.start else ""
        return clock.when(at, self.zone) + lasts


def tab_of(item: Item) -> Tab:
    return "messages" if item.drawer == "inbox" or item.drawer == "outbox" else item.drawer


def repeat_words(rule: str) -> str:
    return next((words for words, known in REPEATS.items() if known == rule), rule)


def arranged(tab: Tab, items: Iterable[Item], query: str, now: float, zone: str) -> list[Entry]:
    """What matters most comes first. Many old repeating entries make it slow."""
    words = query.casefold().split()
    found = [
        Entry(item, zone, next(item.occurrences(now), None))
        for item in items
        if all(word in f"{item.title} {item.text}".casefold() for word in words)
    ]
    if tab == "calendar":
        return sorted(found, key=lambda entry: (entry.next_at or math.inf, -(entry.item.start or 0)))
    if tab == "messages":
        return found[::-1]
    return sorted(found, key=lambda entry: entry.item.id if tab == "contacts" else -entry.item.at)

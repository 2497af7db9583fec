"""Memory whose resolution decays: the recent past in full, then summaries by hour, day, week, month and year.

Each summary is made once, from the level below, and takes its place. So the whole grows with the logarithm of age.
"""

import json
from collections.abc import Sequence
from itertools import takewhile

from workbench.core import clock
from workbench.core import events as e
from workbench.core.agenda import Due, Memory
from workbench.core.clock import Unit
from workbench.core.state import State
from workbench.core.text import excerpt, one_line

# By level: the next one up, and how many of the latest are left as they are.
_LEVELS: dict[str, tuple[Unit, int]] = {
    "event": ("hour", 20),
    "hour": ("day", 6),
    "day": ("week", 4),
    "week": ("month", 2),
    "month": ("year", 3),
}
MOST_PARTS = 60  # of one summary; a busier span gets several
MOST_EVENTS = 200  # kept by a run that has never slept, and so makes no summaries
SUMMARY_CHARACTERS, SUMMARY_TOKENS, _EVENT_CHARACTERS = 500, 1024, 400


def as_it_is(found: Due) -> str | None:
    """What is short enough already costs no model call."""
    text = " ".join(part.text for part in found.parts)
    return text if len(text) <= SUMMARY_CHARACTERS or len(found.parts) == 1 else None


def summary(found: Due, text: str) -> e.MemorySummarised:
    start, end, seqs = found.parts[0].start, found.parts[-1].end, tuple(part.seq for part in found.parts)
    return e.MemorySummarised(
        level=found.level, start=start, end=end, parts=seqs, text=one_line(text, SUMMARY_CHARACTERS)
    )


def memory_of(record: e.Record, *, whole: bool = False) -> Memory | None:
    event = record.event
    if isinstance(event, e.MemorySummarised):
        return Memory(seq=record.seq, level=event.level, start=event.start, end=event.end, text=event.text)
    if not (text := _episode(event, record.author == "person")):
        return None
    text = excerpt(text, 8000) if whole else one_line(text, _EVENT_CHARACTERS)
    return Memory(seq=record.seq, level="event", start=record.at, end=record.at, text=text)


def _episode(event: e.Event, by_person: bool) -> str:
    match event:
        case e.WakeReceived():
            return f"Event from {event.source}, untrusted: {json.dumps(event.text, ensure_ascii=False)}"
        case e.VerdictReached(verdict=verdict):
            evidence = " ".join(item.evidence for item in verdict.criteria if item.met == verdict.passed)
            return f"{'Verified' if verdict.passed else 'Failed its audit'}: {verdict.title}. {evidence}"
        case e.FactBroken():
            return f"No longer true: {event.text}"
        case e.SleepPlanned() if not by_person:
            return f"Slept: {event.sleep.reason}"
        case e.QuestionAsked():
            return f"Asked: {event.question}"
        case e.QuestionAnswered() | e.GuidanceGiven() | e.FollowUpGiven():
            return f"The person said: {event.text}"
        case e.DeskChanged(item=item) if not item.read and item.drawer != "inbox":
            verb = "removed from" if event.removed else "put into"
            return f"{'The person' if by_person else 'You'} {verb} the {item.drawer}: {item.title}"
    return ""


def due(state: State) -> Due | None:
    """The next summary to make: the oldest span of a level that is over, and has enough newer entries after it."""
    memories, zone = state.agenda.memories, state.config.zone
    for level, (above, kept) in _LEVELS.items():
        own = [memory for memory in memories if memory.level == level]
        if len(own) <= kept:
            continue
        start, end = _span(own[0].start, above, zone)
        parts = tuple(takewhile(lambda m: start <= m.start < end, own[:MOST_PARTS]))  # noqa: B023
        if len(own) - len(parts) >= kept:
            return Due(above, parts)
    return None


def _span(at: float, unit: Unit, zone: str) -> tuple[float, float]:
    """A week is cut at a month's end, so that it belongs to one month."""
    start, end = clock.span(at, unit, zone)
    first, last = clock.span(at, "month", zone) if unit == "week" else (start, end)
    return max(start, first), min(end, last)


def line(memory: Memory, zone: str) -> str:
    start, end = (clock.local(at, zone) for at in (memory.start, memory.end))
    dated = {
        "event": f"{start:%Y-%m-%d %H:%M}",
        "hour": f"{start:%Y-%m-%d %H:%M} to {end:%H:%M}",
        "day": f"{start:%a %Y-%m-%d}",
        "week": f"{start:%Y-%m-%d} to {end:%m-%d}",
        "month": f"{start:%B %Y}",
        "year": f"{start:%Y}",
    }[memory.level]
    return f"{memory.id} [{dated}] {memory.text}"


def lines(memories: Sequence[Memory], zone: str, limit: int) -> str:
    """Short of room, it shortens every entry before it leaves any out."""
    each = max(limit // max(len(memories), 1), 120)
    whole = [line(memory, zone) for memory in memories]
    shown = whole if sum(map(len, whole)) <= limit else [one_line(text, each) for text in whole]
    return excerpt("\n".join(shown), limit + len(shown))

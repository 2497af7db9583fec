"""Events as a script sees them."""

from dataclasses import dataclass
from typing import Any

from workbench.client.plain import Texts, several
from workbench.core.errors import BadInput
from workbench.core.events import Record, event_types
from workbench.core.text import one_line


@dataclass(frozen=True)
class Event:
    """One entry of a run's log. `print` shows it on one line."""

    seq: int  # 1, 2, 3… without gaps
    kind: str  # such as "tool_finished"
    at: float  # seconds since the epoch
    round: int
    author: str  # "harness", "manager", "person" or "outside"
    title: str  # in words; empty for an event that only the machinery cares about
    data: dict[str, Any]  # its own fields, as `workbench events --json --full` prints them

    def __str__(self) -> str:
        return f"{self.seq} {self.kind} {one_line(self.title, 200)}".rstrip()


def event_of(record: Record) -> Event:
    from workbench.client.describe import describe

    line, data = describe(record), record.event.model_dump(mode="json")
    return Event(
        record.seq, record.event.kind, record.at, record.round, record.author, line.title if line else "", data
    )


def known_kinds(kinds: Texts) -> tuple[str, ...]:
    wanted = tuple(kind.strip().lower() for kind in several(kinds))
    for kind in wanted:
        if kind not in event_types():
            raise BadInput(f"There is no kind of event {kind!r}. The kinds are: {', '.join(sorted(event_types()))}.")
    return wanted

"""What all events share."""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal

from workbench.core.frozen import Frozen
from workbench.core.plan import Author
from workbench.core.results import FileChange

Reason = Literal[
    "gate", "question", "budget", "breakpoint", "paused", "stuck", "provider", "workspace", "unknown_effect"
]
Ending = Literal["verified", "claimed", "failed", "stopped", "imported"]
Purpose = Literal["turn", "summary", "memory", "search"]
SnapshotCause = Literal["round", "call", "work", "audit", "finish"]
CheckPurpose = Literal["baseline", "criterion", "standing", "person", "finish"]
MOST_CHANGES = 200  # listed in one event; the two trees hold the rest


class Event(Frozen):
    kind: ClassVar[str]
    version: ClassVar[int] = 1  # raise it with a change of meaning, and add an upgrade to store/log/codec.py


@dataclass(frozen=True)
class Record:
    seq: int
    at: float  # seconds since the epoch
    round: int
    event: Event
    author: Author = "harness"
    command: str | None = None  # the id of the person's command that caused it
    more: bool = False  # the next event was committed with this one, and neither stands alone


class FilesEvent(Event):
    """An event that may move the workspace from the snapshot `before` to the snapshot `tree`."""

    before: str | None = None
    tree: str | None = None
    changes: tuple[FileChange, ...] = ()
    changed: int = 0


@cache
def event_types() -> dict[str, type[Event]]:
    found: dict[str, type[Event]] = {}
    waiting = [Event]
    while waiting:
        event_type = waiting.pop()
        waiting += event_type.__subclasses__()
        if hasattr(event_type, "kind"):
            found[event_type.kind] = event_type
    return found

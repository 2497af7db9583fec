"""A run as every format reads it: up to one event, and without its secrets."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Protocol

from workbench.core.events import Record
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.exchange.bundle.meter import Progress
from workbench.exchange.redacting import Redactor
from workbench.store.log.reader import LogReader
from workbench.store.objects import MissingObject, ObjectStore

PRODUCT = "horizon-workbench"
IMAGE_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/gif": ".gif", "image/webp": ".webp"}
_PAGE = 100


class Wording(Protocol):
    """An event in the words of the window and the terminal."""

    @property
    def tone(self) -> str: ...
    @property
    def title(self) -> str: ...
    @property
    def body(self) -> str: ...


@dataclass(frozen=True)
class Source:
    state: State  # this and the summary are not redacted yet
    summary: Summary
    log: LogReader
    objects: ObjectStore
    redactor: Redactor
    describe: Callable[[Record], Wording | None]
    status: str  # in words
    progress: Progress | None = None

    def redacted(self, record: Record) -> Record:
        event = self.redactor.event(record.event)
        return record if event is record.event else replace(record, event=event)

    def records(self, after: int, through: int) -> Iterator[Record]:
        return map(self.redacted, self.log.records(after, through=through))

    def backwards(self, first: int, last: int, kinds: Collection[str]) -> Iterator[Record]:
        for through in range(last, first - 1, -_PAGE):
            page = self.log.after(max(first - 1, through - _PAGE), _PAGE, kinds=kinds, through=through)
            yield from map(self.redacted, reversed(page))

    def walk(self, *, redacted: bool = True) -> Iterator[Record]:
        """All events, with progress. A run that goes on meanwhile adds none."""
        for record in self.log.records(through=self.state.seq):
            if self.progress and (record.seq % _PAGE == 1 or record.seq == self.state.seq):
                self.progress(record.seq, self.state.seq)
            yield self.redacted(record) if redacted else record

    def is_inherited(self, record: Record) -> bool:
        """It happened in a fork's parent, which paid for it."""
        return record.seq <= (self.summary.forked_at or 0)

    def stored(self, ref: str) -> bytes | None:
        try:
            return self.objects.get(ref) if ref else None
        except MissingObject:
            return None

    def stored_text(self, ref: str) -> str:
        return self.redactor.text((self.stored(ref) or b"").decode(errors="replace"))


def timestamp(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

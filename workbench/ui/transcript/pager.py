"""A run's events up to the cursor, read from its log a page at a time."""

from collections import OrderedDict

from workbench.core import events as e
from workbench.core.errors import WorkbenchError
from workbench.store.log.reader import LogReader

PAGE = 64
MOST_PAGES = 24
INTENTS = (e.ModelRequested, e.ToolStarted, e.CheckStarted)
RESULTS = (e.ModelReplied, e.ModelFailed, e.ToolFinished, e.CheckFinished)
_ENDS_WAITING = (*RESULTS, e.WorkerStarted, e.TurnEnded, e.RunEnded, e.RunForked)
_NEAR = 32  # only a person's commands come between an intent and its result


class Unreadable(e.Event):
    """Stands in for a damaged event, so that the rest of the log can still be read."""

    why: str


class Pager:
    def __init__(self, log: LogReader, through: int) -> None:
        self.log, self.through = log, through
        self._pages: OrderedDict[int, list[e.Record]] = OrderedDict()

    def record(self, seq: int) -> e.Record:
        number, index = divmod(seq - 1, PAGE)
        page = self._pages.setdefault(number, [])
        self._pages.move_to_end(number)
        if index >= len(page):
            page += self._read(number * PAGE + len(page), max(seq, min((number + 1) * PAGE, self.through)))
            if len(self._pages) > MOST_PAGES:
                self._pages.popitem(last=False)
        return page[index]

    def pending(self) -> e.Record | None:
        """The intent that has no result yet."""
        for seq in range(self.through, max(0, self.through - _NEAR), -1):
            record = self.record(seq)
            if isinstance(record.event, (*INTENTS, *_ENDS_WAITING)):
                return record if isinstance(record.event, INTENTS) else None
        return None

    def following(self, seq: int, types: tuple[type[e.Event], ...]) -> e.Record | None:
        """The first of these among the next few events."""
        records = map(self.record, range(seq + 1, min(seq + _NEAR, self.through) + 1))
        return next((record for record in records if isinstance(record.event, types)), None)

    def reply_before(self, seq: int) -> e.ModelReplied | None:
        try:
            events = [record.event for record in self.log.before(seq, 1, kinds=[e.ModelReplied.kind])]
        except WorkbenchError:
            return None
        return next((event for event in events if isinstance(event, e.ModelReplied)), None)

    def _read(self, after: int, through: int) -> list[e.Record]:
        why = "It is missing."
        try:
            records = self.log.after(after, PAGE, through=through)
            if len(records) == through - after:
                return records
        except WorkbenchError as error:
            why = str(error)
        if through - after == 1:
            return [e.Record(through, 0.0, 0, Unreadable(why=why))]
        return [record for seq in range(after, through) for record in self._read(seq, seq + 1)]

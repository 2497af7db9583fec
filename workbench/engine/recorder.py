"""The one way in which a run changes: commit events, and fold them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.api.journal import Journal
from workbench.core.events import Event, Record
from workbench.core.fold import fold
from workbench.core.history import History
from workbench.core.plan import Author
from workbench.core.redaction import cleaned
from workbench.core.state import State
from workbench.engine.faults import boundary


class Recorder:
    def __init__(
        self, state: State, journal: Journal, secrets: Callable[[], Sequence[str]], now: Callable[[], float] = time.time
    ) -> None:
        self.state = state
        self.history = History.of(journal.records(state.turn.id - 1) if state.turn else ())
        self.last: Event | None = None  # that this worker committed
        self._journal = journal
        self._secrets, self._now = secrets, now

    def commit(self, *events: Event, author: Author = "harness", command: str | None = None) -> None:
        if not events:
            return
        state, now, records = self.state, self._now(), []
        for place, event in enumerate(events, 1):
            record = Record(state.seq + 1, now, state.round, cleaned(event, self._secrets()), author, command)
            state = fold(state, record)
            records.append(replace(record, round=state.round, more=place < len(events)))
        boundary(f"before {events[0].kind}")
        self._journal.append(records, state)
        boundary(f"after {events[0].kind}")
        self.state, self.last = state, records[-1].event
        for record in records:
            self.history.add(record)

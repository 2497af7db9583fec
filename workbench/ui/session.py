"""The one cursor, (run, seq), that drives every panel."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from workbench.client import Run
from workbench.client.history import past
from workbench.client.history.past import Moment
from workbench.client.processes.live import Streamed, follow
from workbench.core.errors import WorkbenchError
from workbench.core.state import State
from workbench.core.summary import Summary, summarise
from workbench.ui.tasks import MENDABLE

_QUIET_SECONDS = 0.04  # between two `changed` signals
_PATIENCE_SECONDS = 1.0  # a commit may fall between a look and the connection that follows it


class RunSession(QObject):
    """Call `start` to follow the run, and `close` when done. It needs a running asyncio loop."""

    changed = Signal()  # `state` and `summary`, which are those at the cursor
    advanced = Signal()  # `present`, wherever the cursor is
    travelled = Signal()  # follows `changed` when it was `seek` that moved the cursor
    streamed = Signal(int, object)  # the seq of the `model_requested` event, and a Delta; that event is already seen
    reveal = Signal(int)  # asks the transcript to scroll to this event
    failed = Signal(str)  # the log can no longer be read

    def __init__(self, run: Run, seen: tuple[State, Summary] | None = None) -> None:
        super().__init__()
        self.run = run
        self.present = Moment(*(seen or read(run)))
        self.state, self.summary = self.present
        self.live = True
        # Called off the window's thread with the state that the cursor is going to, so that all arrives in one frame.
        self.read_ahead: list[Callable[[State], None]] = []
        self._sought: int | None = None  # None: the present
        self._seeking: asyncio.Task[None] | None = None
        self._stale = asyncio.Event()
        self._looking = asyncio.Lock()
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def seq(self) -> int:
        return self.state.seq

    @property
    def target(self) -> int:
        """Where the cursor is, or is about to be."""
        return self._sought or self.present.state.seq

    def seek(self, seq: int) -> None:
        """The latest event is the present. While a state is being read, only the last of further wishes is kept."""
        if seq >= self.present.state.seq:
            self.return_to_live()
            return
        self._sought = max(1, seq)
        if self._seeking is None or self._seeking.done():
            self._seeking = asyncio.ensure_future(self._travel())

    def step(self, *, forward: bool) -> None:
        try:
            self.seek(past.step(self.run, self.target, forward=forward))
        except WorkbenchError as error:
            self._fail(error)

    def return_to_live(self) -> None:
        self._sought = None
        if not self.live:
            self._arrive(self.present, live=True)

    def start(self) -> None:
        if not self._tasks:
            self._tasks = [asyncio.ensure_future(self._listen()), asyncio.ensure_future(self._keep_up())]

    def close(self) -> None:
        """The run goes on, and its log stays open for whoever still holds it."""
        for task in filter(None, (*self._tasks, self._seeking)):
            task.cancel()

    def refresh(self) -> None:
        self._stale.set()

    async def _travel(self) -> None:
        while self._sought and (self.live or self._sought != self.seq):
            try:
                moment = await asyncio.to_thread(self._fetch, self._sought, self.state)
            except MENDABLE as error:
                self._fail(error)
                return
            if self._sought:  # even if it has moved on, so that a drag shows what it passes
                self._arrive(moment, live=False)

    def _fetch(self, seq: int, known: State) -> Moment:
        moment = past.moment(self.run, seq, known)
        for read_for in tuple(self.read_ahead):
            read_for(moment.state)
        return moment

    def _arrive(self, moment: Moment, *, live: bool) -> None:
        (self.state, self.summary), self.live = moment, live
        self.changed.emit()
        self.travelled.emit()

    def _fail(self, error: Exception) -> None:
        self.close()
        self.failed.emit(str(error))

    async def _listen(self) -> None:
        async for news in follow(self.run):
            if not isinstance(news, Streamed):
                self.refresh()
                continue
            if news.request_seq > self.present.state.seq:
                await self._look()
            self.streamed.emit(news.request_seq, news.delta)

    async def _keep_up(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await self._stale.wait()
            self._stale.clear()
            await self._look()
            await asyncio.sleep(_QUIET_SECONDS)

    async def _look(self) -> None:
        async with self._looking:
            try:
                state, summary = await asyncio.to_thread(read, self.run)
            except MENDABLE as error:
                self._fail(error)
                return
            if summary != self.present.summary:
                self.present = Moment(state, summary)
                if self.live:
                    self.state, self.summary = self.present
                    self.changed.emit()
                self.advanced.emit()


def read(run: Run) -> tuple[State, Summary]:
    """A state and the summary of that very state. It blocks."""
    while True:
        state = run.state()
        summary = run.link.present(summarise(run.id, state))
        # A worker may write its last event and leave between the two looks.
        if not summary.interrupted or run.log.last_seq() == state.seq:
            return state, summary

"""The one cursor, (run, seq), that drives every panel."""

import asyncio
from contextlib import suppress

from PySide6.QtCore import QObject, Signal

from workbench.client import Run
from workbench.client.live import Streamed, follow
from workbench.core.errors import WorkbenchError
from workbench.core.state import State
from workbench.core.summary import Summary, summarise

_QUIET_SECONDS = 0.04  # between two `changed` signals
_PATIENCE_SECONDS = 1.0  # a commit may fall between a look and the connection that follows it


class RunSession(QObject):
    """Call `start` to follow the run, and `close` when done. It needs a running asyncio loop."""

    changed = Signal()
    streamed = Signal(int, object)  # the seq of the `model_requested` event, and a Delta; that event is already seen
    reveal = Signal(int)  # asks the transcript to scroll to this event
    failed = Signal(str)  # the log can no longer be read

    def __init__(self, run: Run, seen: tuple[State, Summary] | None = None) -> None:
        super().__init__()
        self.run = run
        self.state, self.summary = seen or read(run)
        self.live = True
        self._stale = asyncio.Event()
        self._looking = asyncio.Lock()
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def seq(self) -> int:
        return self.state.seq

    def start(self) -> None:
        if not self._tasks:
            self._tasks = [asyncio.ensure_future(self._listen()), asyncio.ensure_future(self._keep_up())]

    def close(self) -> None:
        """The run goes on, and its log stays open for whoever still holds it."""
        for task in self._tasks:
            task.cancel()

    def refresh(self) -> None:
        self._stale.set()

    async def _listen(self) -> None:
        async for news in follow(self.run):
            if not isinstance(news, Streamed):
                self.refresh()
                continue
            if news.request_seq > self.seq:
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
            except (WorkbenchError, OSError) as error:
                self.close()
                self.failed.emit(str(error))
                return
            if summary != self.summary:
                self.state, self.summary = state, summary
                self.changed.emit()


def read(run: Run) -> tuple[State, Summary]:
    """A state and the summary of that very state. It blocks."""
    while True:
        state = run.state()
        summary = run.link.present(summarise(run.id, state))
        # A worker may write its last event and leave between the two looks.
        if not summary.interrupted or run.log.last_seq() == state.seq:
            return state, summary

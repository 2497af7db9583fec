"""The engine's protocols, filled in with this home's log and control database."""

import asyncio
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from pydantic import TypeAdapter, ValidationError

from workbench.core.commands import Command
from workbench.core.events import Billed, ModelRequested, Record
from workbench.core.state import State
from workbench.core.summary import summarise
from workbench.service.switchboard import Switchboard
from workbench.store.control import Control
from workbench.store.database import StoreError
from workbench.store.home import Home
from workbench.store.log.index import matches
from workbench.store.log.reader import LogReader
from workbench.store.log.writer import LogWriter

_POLL_SECONDS = 0.25
_INDEX_SECONDS = 1.0


class RunJournal:
    """The log, and those who must hear when it grows: the index of runs and the followers."""

    def __init__(self, home: Home, run: str, switchboard: Switchboard, *, durable: bool = True) -> None:
        self._run, self._control, self._switchboard = run, Control(home), switchboard
        self.reader = LogReader(home.log(run))
        self._writer = LogWriter(home.log(run), durable=durable)
        self._indexed: tuple[object, ...] = ()
        self._indexed_at = 0.0
        self._later: asyncio.TimerHandle | None = None

    def append(self, records: Sequence[Record], state: State) -> None:
        self._writer.append(records, state)
        first = records[0].event
        calling = True if isinstance(first, ModelRequested) else False if isinstance(first, Billed) else None
        if _outward(state) != self._indexed or time.monotonic() - self._indexed_at > _INDEX_SECONDS:
            self.index(state)
        else:  # the next event may be a long command away
            self._index_later(state)
        self._switchboard.committed(state.seq, request=calling)

    def index(self, state: State) -> None:
        self._index_later(None)
        try:
            self._control.index(summarise(self._run, state))
        except StoreError:
            self.release_reserve()  # the log is the run, and the index can catch up later
            return
        self._indexed, self._indexed_at = _outward(state), time.monotonic()

    def records(self, after: int, *, kinds: Collection[str] = ()) -> Iterator[Record]:
        return self.reader.records(after, kinds=kinds)

    def search(self, text: str, before: int, limit: int) -> Sequence[int]:
        return matches(self.reader, text, {}, before, limit)

    def record(self, seq: int) -> Record | None:
        return next(iter(self.reader.after(seq - 1, 1, through=seq)), None)

    def trouble(self) -> str | None:
        return self._writer.trouble()

    def release_reserve(self) -> bool:
        return self._writer.release_reserve()

    def close(self) -> None:
        self._index_later(None)
        self.reader.close()
        self._writer.close()

    def _index_later(self, state: State | None) -> None:
        if self._later:
            self._later.cancel()
        self._later = asyncio.get_running_loop().call_later(_INDEX_SECONDS, self.index, state) if state else None


def _outward(state: State) -> tuple[object, ...]:
    retry_at = state.turn.retry_at if state.turn and not state.in_flight else None
    return state.status, state.hold, retry_at, state.alarm, state.deferred, state.config.triggers


@cache
def _commands() -> TypeAdapter[Command]:
    return TypeAdapter(Command)


class CommandInbox:
    def __init__(self, control: Control, run: str, bell: asyncio.Event) -> None:
        self._control, self._run, self._bell = control, run, bell

    def next(self) -> tuple[str, Command] | None:
        while entry := self._control.next_command(self._run):
            try:
                return entry[0], _commands().validate_json(entry[1])
            except ValidationError:
                self.settle(entry[0], "The running service does not know this command. Run `workbench service stop`.")
        return None

    def settle(self, command: str, rejection: str | None) -> None:
        self._control.settle(command, rejection)

    async def wait(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._bell.wait(), _POLL_SECONDS)
        self._bell.clear()

"""The service: it starts a worker for each run that has a command waiting, and again when one dies."""

import asyncio
import logging
import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

from workbench.core.errors import WorkbenchError
from workbench.core.text import one_line
from workbench.store import doorbell
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.launch import spawn
from workbench.store.locks import own, owner
from workbench.store.settings import Settings, load_settings

MOST_CRASHES = 5  # in a row, with no progress between them
_PROGRESS_EVENTS = 6  # more than a worker writes in recovering and trying the same action again
_BUSY_POLL, _IDLE_POLL, _IDLE_EXIT = 0.1, 1.0, 120.0

log = logging.getLogger(__name__)


@dataclass
class _Charge:
    """A run that is being looked after."""

    process: subprocess.Popen[bytes] | None = None  # None for a worker that an earlier service started
    served: bool = False
    crashes: int = 0
    seq_at_start: int = 0
    not_before: float = 0.0


async def supervise(home: Home) -> None:
    home.create()
    with own(home.service_lock) as owned:
        if owned:
            await Supervisor(home).serve()


class Supervisor:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._control = Control(home)
        self._charges: dict[str, _Charge] = {}
        self._keys: dict[str, dict[str, str]] = {}
        self._bell = asyncio.Event()
        self._stopping = False
        self._needed_at = time.monotonic()

    async def serve(self) -> None:
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stop)
        # Runs that a reboot interrupted are left alone: they are offered to the person instead.
        for entry in self._control.runs(going_only=True):
            if owner(self._home.worker_lock(entry.id)):
                self._charges[entry.id] = _Charge(served=True, seq_at_start=entry.last_seq)
        listener = doorbell.listen(self._home.service_socket)
        server = await asyncio.start_unix_server(self._answer, sock=listener) if listener else None
        while not self._stopping and time.monotonic() - self._needed_at < _IDLE_EXIT and self._home.root.exists():
            try:
                self._look()
            except (WorkbenchError, OSError) as error:
                log.warning("%s", error)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._bell.wait(), _BUSY_POLL if self._charges else _IDLE_POLL)
            self._bell.clear()
        if server:
            server.close()
        if self._stopping:
            self._dismiss()

    def _stop(self) -> None:
        self._stopping = True
        self._bell.set()

    def _dismiss(self) -> None:
        """A worker that is still starting holds no lock yet, so only its parent can find it."""
        children = [charge.process for charge in self._charges.values() if charge.process]
        for child in children:
            child.terminate()
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(15)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, WorkbenchError):
            message = doorbell.decode(await reader.readline())
            run = str(message.get("run"))
            if "keys" in message:
                self._keys[run] = self._keys.get(run, {}) | doorbell.keys_in(message)
                self._needed_at = time.monotonic()
            attended = run in self._charges or (self._home.control.exists() and self._control.next_command(run))
            writer.write(doorbell.encode({"attended": bool(attended)}))
            self._bell.set()
        writer.close()

    def _look(self) -> None:
        commanded = self._control.commanded_runs() if self._home.control.exists() else []
        for run in commanded:
            entry = self._control.run(run)
            if run not in self._charges and entry and not entry.fault:
                self._charges[run] = _Charge()
        for run, charge in list(self._charges.items()):
            if (charge.process and charge.process.poll() is None) or owner(self._home.worker_lock(run)):
                charge.served = True
            elif charge.served:
                self._worker_left(run, charge)
            elif time.monotonic() >= charge.not_before and self._has_room(run):
                self._start(run, charge)
        if self._charges:
            self._needed_at = time.monotonic()

    def _worker_left(self, run: str, charge: _Charge) -> None:
        entry = self._control.run(run)
        code, charge.process, charge.served = charge.process.returncode if charge.process else None, None, False
        if entry is None or not (entry.going or self._control.next_command(run) or code):
            del self._charges[run]
            return
        if code == 0 and not entry.going:
            return  # a command came just as it was leaving
        charge.crashes = 1 if entry.last_seq - charge.seq_at_start > _PROGRESS_EVENTS else charge.crashes + 1
        charge.not_before = time.monotonic() + 0.1 * 2**charge.crashes
        if charge.crashes >= MOST_CRASHES:
            self._control.set_fault(run, self._fault(run))
            del self._charges[run]

    def _fault(self, run: str) -> str:
        path, last_words = self._home.worker_log(run), ""
        with suppress(OSError, IndexError):
            last_words = f" Its last words: {one_line(path.read_text(errors='replace').splitlines()[-1], 300)}"
        return f"The run's worker died {MOST_CRASHES} times in a row. See {path}, then resume.{last_words}"

    def _has_room(self, run: str) -> bool:
        try:
            most = load_settings(self._home).max_workers
        except WorkbenchError:
            most = Settings().max_workers
        if sum(charge.served for charge in self._charges.values()) < most:
            return True
        # A person must be able to stop or pause a run that waits for its turn.
        return self._control.is_told_to_halt(run)

    def _start(self, run: str, charge: _Charge) -> None:
        entry = self._control.run(run)
        charge.seq_at_start, charge.served = entry.last_seq if entry else 0, True
        charge.process = spawn(self._home, ["work", run], os.environ, self._home.worker_log(run))
        assert charge.process.stdin
        with suppress(BrokenPipeError), charge.process.stdin as keys:
            keys.write(doorbell.encode({"keys": self._keys.get(run, {})}))

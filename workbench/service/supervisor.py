"""The service: it starts a worker for each run that has a command or an alarm due, and again when one dies."""

import asyncio
import logging
import signal
import subprocess
import time
from contextlib import suppress

from workbench.core.errors import WorkbenchError
from workbench.service.charge import Charge
from workbench.service.own_writes import came_to_rest
from workbench.service.sources import Sources
from workbench.store import doorbell
from workbench.store.control import Control
from workbench.store.database import Newer
from workbench.store.home import Home
from workbench.store.launch import ANY_RUN
from workbench.store.locks import own, owner
from workbench.store.service_settings import ServiceSettings
from workbench.system import signals

_BUSY_POLL, _IDLE_POLL, _IDLE_EXIT = 0.1, 1.0, 120.0
_KEYS_SECONDS = 2.0  # for whoever holds a run's keys to notice that the service is a new one
_MOST_QUEUED = 10  # of the sleepers that are due; after a long downtime the rest wait in the database

log = logging.getLogger(__name__)


async def supervise(home: Home) -> None:
    home.create()
    with own(home.service_lock) as owned:
        # `service stop` finds processes by their locks, so it has missed one that was still starting.
        if owned and not home.service_stopped.exists():
            await Supervisor(home).serve()


class Supervisor:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._control = Control(home)
        self._charges: dict[str, Charge] = {}
        self._keys: dict[str, dict[str, str]] = {}
        self._bell = asyncio.Event()
        self._settings = ServiceSettings(home)
        self._sources = Sources(home, self._settings, self._bell.set)
        self._next_alarm: float | None = None
        self._stopping = False
        self._needed_at = self._started_at = time.monotonic()

    async def serve(self) -> None:
        signals.on_stop(self._stop, (signal.SIGTERM,))
        # Runs that a reboot interrupted are left alone: they are offered to the person instead.
        for entry in self._control.runs(going_only=True):
            if owner(self._home.worker_lock(entry.id)):
                self._charge(entry.id).served = True
            elif came_to_rest(self._home, entry.id):  # only the index missed it, and a worker mends that
                self._charge(entry.id)
        listener = doorbell.listen(self._home.service_socket)
        server = await doorbell.serve(listener, self._answer) if listener else None
        try:
            while not self._stopping and time.monotonic() - self._needed_at < _IDLE_EXIT and self._home.root.exists():
                self._bell.clear()
                self._settings.refresh()
                self._look()
                if await self._sources.tend():
                    self._needed_at = time.monotonic()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._bell.wait(), self._pause())
        finally:
            self._sources.close()
            if server:
                server.close()
        if self._stopping:
            self._dismiss()

    def _pause(self) -> float:
        poll = _BUSY_POLL if self._charges else _IDLE_POLL
        return poll if self._next_alarm is None else max(0, min(poll, self._next_alarm - time.time()))

    def _stop(self) -> None:
        self._stopping = True
        self._bell.set()

    def _dismiss(self) -> None:
        """A worker that is still starting holds no lock yet, so only its parent can find it."""
        children = [charge.process for charge in self._charges.values() if charge.process]
        for child in children:
            if child.poll() is None:
                signals.ask_to_stop(child.pid)
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(15)

    def _charge(self, run: str) -> Charge:
        return self._charges.setdefault(run, Charge(self._home, run))

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, WorkbenchError):
            message = doorbell.decode(await reader.readline())
            run = str(message.get("run"))
            if message.get("worker"):
                self._charge(run).kept = self._charge(run).served = True
            if "keys" in message:
                self._take_keys(run, self._keys.get(run, {}) | doorbell.keys_in(message))
            if message.get("status"):
                self._settings.refresh()
                await self._sources.tend(at_once=True)
            answer = self._sources.status() if message.get("status") else self._standing(run)
            writer.write(doorbell.encode(answer))
            self._bell.set()
        writer.close()

    def _take_keys(self, run: str, keys: dict[str, str]) -> None:
        if run in self._charges and keys != self._keys.get(run):
            self._charges[run].hand(self._keys.get(ANY_RUN, {}) | keys)
        self._keys[run], self._needed_at = keys, time.monotonic()

    def _standing(self, run: str) -> dict[str, object]:
        charge = self._charges.get(run)
        return {
            "attended": bool(charge or self._control.commanded_runs(run)),
            "restarting": bool(charge and charge.kept and charge.has_place),
            "queued": bool(charge and charge.queued),
            "fault": charge and charge.fault,
            "keyless": run not in self._keys,
            "crowded": any(other.queued for other in self._charges.values()),
        }

    def _look(self) -> None:
        self._next_alarm = None
        try:
            for run in self._control.commanded_runs():
                if run not in self._charges and (entry := self._control.run(run)) and not entry.fault:
                    self._charge(run)
            now, most = time.time(), self._settings.max_workers + _MOST_QUEUED
            for run, alarm in self._control.alarms(now, most) if self._home.control.exists() else []:
                self._needed_at = time.monotonic()
                if alarm <= now:
                    self._charge(run)
                else:
                    self._next_alarm = alarm
        except Newer:
            raise  # a later version has upgraded the home, and its own service needs the lock
        except WorkbenchError as error:
            log.warning("%s", error)
        for charge in list(self._charges.values()):
            try:
                self._tend(charge)
            except (WorkbenchError, OSError) as error:  # one run's trouble must not hold up the others
                log.warning("%s", error)
        if self._charges:
            self._needed_at = time.monotonic()

    def _tend(self, charge: Charge) -> None:
        run, now = charge.run, time.monotonic()
        if charge.is_served():
            charge.served, charge.queued = True, False
        elif charge.served:
            self._worker_left(charge)
        elif charge.fault:
            self._control.set_fault(run, charge.fault)
            del self._charges[run]
        elif not (entry := self._control.run(run)):
            del self._charges[run]
        elif now >= charge.not_before and (run in self._keys or now - self._started_at > _KEYS_SECONDS):
            charge.queued = not self._has_room(charge)
            if not charge.queued:
                charge.start(entry.last_seq, self._keys.get(ANY_RUN, {}) | self._keys.get(run, {}))

    def _worker_left(self, charge: Charge) -> None:
        entry, commanded = self._control.run(charge.run), self._control.commanded_runs(charge.run)
        code = charge.worker_left()
        if entry and charge.kept and (entry.going or code):
            charge.crashed(entry.last_seq)
        elif not (entry and commanded):  # else a command came just as it was leaving
            del self._charges[charge.run]

    def _has_room(self, charge: Charge) -> bool:
        most = self._settings.max_workers
        if charge.has_place or sum(other.has_place for other in self._charges.values()) < most:
            return True
        # A person must be able to stop or pause a run that waits for its turn.
        return self._control.is_told_to_halt(charge.run)

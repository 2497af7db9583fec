"""Watches all runs' files on one thread, so that a slow disk holds up no timer and no worker."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from itertools import islice

from workbench.core.errors import WorkbenchError
from workbench.service.file_changes import Finding, examine
from workbench.service.notifier import Interest, Notifier
from workbench.store import wakes
from workbench.store.control import Control
from workbench.store.home import Home

QUIET_SECONDS, LONGEST_BURST = 0.5, 10.0  # a burst is over after the first, and is reported after the second at most
_RETRY_SECONDS, _POLL_SECONDS = 1.0, 5.0
_SWEEP_SECONDS, _SWEEP_SHARE = 60.0, 0.002  # of a core
_BATCH, _BATCH_SECONDS = 200, 0.25

log = logging.getLogger(__name__)


class Watcher:
    """The system's notices only say where to look. What has changed is found by comparing, so none can be missed.

    A slow sweep over all runs finds what brings no notice, such as another machine's writes to a network folder.
    """

    def __init__(self, home: Home, ring: Callable[[], object]) -> None:
        self._home, self._control, self._ring, self._notifier = home, Control(home), ring, Notifier()
        self._new: deque[str] = deque()
        self._due: dict[str, tuple[float, float]] = {}  # by run: when to look, and when at the latest
        self._looked_at: dict[str, float] = {}  # longest ago first
        self._problems: dict[str, str] = {}
        self._sweep_at = 0.0
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def count(self) -> int:
        """Of the runs whose files it has seen."""
        return len(self._looked_at)

    @property
    def problem(self) -> str | None:
        return " ".join(list(self._problems.copy().values())[:5]) or None

    def add(self, runs: Iterable[str]) -> None:
        self._new.extend(runs)

    def _serve(self) -> None:
        while True:
            try:
                self._step()
            except Exception:  # the thread must outlive whatever one folder does to it
                log.exception("Cannot watch files")
                time.sleep(_POLL_SECONDS)

    def _step(self) -> None:
        while self._new:
            self._due[self._new.popleft()] = 0, 0
        wait = min((at for at, _ in self._due.values()), default=float("inf")) - time.monotonic()
        touched, now = self._notifier.touched(max(0, min(wait, _RETRY_SECONDS))), time.monotonic()
        for run in touched:
            latest = self._due[run][1] if run in self._due else now + LONGEST_BURST
            self._due[run] = min(now + QUIET_SECONDS, latest), latest
        if runs := list(islice((run for run, (at, _) in self._due.items() if at <= now), _BATCH)):
            self._look(runs)
        oldest = next(iter(self._looked_at), None)
        if oldest and now > max(self._sweep_at, self._looked_at[oldest] + _SWEEP_SECONDS):
            began, self._looked_at[oldest] = time.thread_time(), self._looked_at.pop(oldest) + _SWEEP_SECONDS
            if oldest not in self._due:
                self._look([oldest])
            self._sweep_at = now + (time.thread_time() - began) / _SWEEP_SHARE

    def _look(self, runs: list[str]) -> None:
        findings, deadline = [], time.monotonic() + _BATCH_SECONDS
        for run in runs:
            self._due.pop(run, None)
            try:
                findings.append(self._examine(run))
            except (WorkbenchError, OSError, ValueError, LookupError) as error:  # one run's damage holds up no other
                log.warning("Cannot look at the files that run %s watches: %s", run, error)
                self._again(run, _POLL_SECONDS)
            if time.monotonic() > deadline:
                break
        if news := [finding for finding in findings if finding and finding.seen]:
            self._store(news)

    def _examine(self, run: str) -> Finding | None:
        interests: set[Interest | None] = set()
        unheard: list[str] = []

        def listen(folder: str, name: str) -> None:
            try:
                interests.add(self._notifier.listen(folder, name))
            except OSError:
                unheard.append(folder)

        began = time.thread_time()
        if (finding := examine(self._home, run, listen)) is None:
            self._again(run, _RETRY_SECONDS)
            return None
        self._notifier.keep(run, set(filter(None, interests)))
        self._looked_at.pop(run, None)
        self._problems.pop(run, None)
        if finding.watches:
            self._looked_at[run] = time.monotonic()
        if unheard:
            self._problems[run] = f"The system gives no notice of changes in {unheard[0]}, so it is polled."
            self._again(run, max(_POLL_SECONDS, (time.thread_time() - began) * 100 * len(self._problems)))
        if finding.cut_short:
            self._problems[run] = finding.cut_short
        return finding

    def _store(self, findings: list[Finding]) -> None:
        def write(connection: sqlite3.Connection) -> None:
            for finding in findings:
                try:
                    finding.store(connection)
                except (wakes.Full, wakes.Ended, wakes.NoSuchRun):
                    self._again(finding.run, _RETRY_SECONDS)

        try:
            self._control.write(write)
        except WorkbenchError as error:
            log.warning("%s", error)
            for finding in findings:
                self._again(finding.run, _POLL_SECONDS)
        if any(finding.changes for finding in findings):
            self._ring()

    def _again(self, run: str, seconds: float) -> None:
        at = time.monotonic() + seconds
        self._due[run] = at, at + LONGEST_BURST

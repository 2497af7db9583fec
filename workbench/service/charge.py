"""A run that the service looks after: its worker's process, and how often that has died."""

import logging
import os
import shutil
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from workbench.core.text import one_line
from workbench.store import doorbell
from workbench.store.home import Home
from workbench.store.launch import spawn
from workbench.store.locks import owner
from workbench.system import pipes

MOST_CRASHES = 5  # in a row, with no progress between them
_PROGRESS_EVENTS = 6  # more than a worker writes in recovering and trying the same action again
_LEAST_FREE_BYTES = 2**20

log = logging.getLogger(__name__)


@dataclass
class Charge:
    home: Home
    run: str
    process: subprocess.Popen[bytes] | None = None  # None for a worker that another process started
    served: bool = False
    kept: bool = False  # its worker is started again if it dies, which one in a terminal's foreground is not
    crashes: int = 0
    seq_at_start: int = 0
    not_before: float = 0.0
    queued: bool = False  # behind the limit on workers
    fault: str | None = None  # until the control database has it

    @property
    def has_place(self) -> bool:
        """A crash does not send a run to the back of the queue."""
        return not self.fault and (self.served or self.crashes > 0)

    def is_served(self) -> bool:
        return bool((self.process and self.process.poll() is None) or owner(self.home.worker_lock(self.run)))

    def start(self, seq: int, keys: Mapping[str, str]) -> None:
        self.seq_at_start, self.served, self.kept, self.queued = seq, True, True, False
        self.process = spawn(self.home, ["work", self.run], os.environ, self.home.worker_log(self.run))
        self.hand(keys)

    def hand(self, keys: Mapping[str, str]) -> None:
        """A worker that is starting has no socket yet. It reads this pipe once it has one."""
        if self.process and self.process.stdin:
            pipes.never_block_writes(self.process.stdin.fileno())
            with suppress(OSError):
                os.write(self.process.stdin.fileno(), doorbell.encode({"keys": dict(keys)}))

    def worker_left(self) -> int | None:
        """Its exit code, where that can be known."""
        process, self.process, self.served = self.process, None, False
        if process and process.stdin:
            process.stdin.close()
        return process.returncode if process else None

    def crashed(self, seq: int) -> None:
        self.crashes = 1 if seq - self.seq_at_start > _PROGRESS_EVENTS else self.crashes + 1
        self.not_before = time.monotonic() + 0.1 * 2**self.crashes
        if self.crashes >= MOST_CRASHES:
            self.fault = f"The run's worker died {MOST_CRASHES} times in a row. {self._cause()}"
        log.warning("The worker of %s died. %s", self.run, self.fault or "It is started again.")

    def _cause(self) -> str:
        path, last_words = self.home.worker_log(self.run), ""
        with suppress(OSError, IndexError):
            if shutil.disk_usage(self.home.root).free < _LEAST_FREE_BYTES:
                return f"The disk that holds {self.home.root} is full. Free some space, then resume."
            last_words = f" Its last words: {one_line(path.read_text(errors='replace').splitlines()[-1], 300)}"
        return f"See {path}, then resume.{last_words}"

"""Ownership by OS file lock. Unlike a heartbeat, it ends with its process and outlasts a laptop's sleep."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.system.locking import lock, lockable


@contextmanager
def own(path: Path, patience: float = 1.0) -> Iterator[bool]:
    """Yields whether this process is the owner. Patience is needed because looking takes the lock for an instant."""
    with lockable(path) as file:
        deadline = time.monotonic() + patience
        while not (owned := _try(file)) and time.monotonic() < deadline:
            time.sleep(0.01)
        if owned:
            os.write(file, b"%-20d" % os.getpid())  # in place, so that it needs no room on a full disk
        yield owned


def owner(path: Path) -> int | None:
    """The id of the process that holds the lock."""
    for _ in range(100):
        try:
            with lockable(path, create=False) as file:
                if _try(file, shared=True):
                    return None
                written = os.read(file, 20).strip()
        except (FileNotFoundError, NotADirectoryError, PermissionError):  # one run's folder must hide no other
            return None
        if written.isdigit() and _exists(int(written)):
            return int(written)
        time.sleep(0.005)  # a new owner is about to write its id
    return None


def _try(file: int, *, shared: bool = False) -> bool:
    try:
        return lock(file, shared=shared, wait=False)
    except OSError:
        return False


def _exists(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)

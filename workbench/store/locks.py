"""Ownership by OS file lock. Unlike a heartbeat, it ends with its process and outlasts a laptop's sleep."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def own(path: Path, patience: float = 1.0) -> Iterator[bool]:
    """Yields whether this process is the owner. Patience is needed because looking takes the lock for an instant."""
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
        deadline = time.monotonic() + patience
        while not (owned := _try(file, fcntl.LOCK_EX)) and time.monotonic() < deadline:
            time.sleep(0.01)
        if owned:
            file.write(b"%-20d" % os.getpid())  # in place, so that it needs no room on a full disk
        yield owned


def owner(path: Path) -> int | None:
    """The id of the process that holds the lock."""
    for _ in range(100):
        try:
            with path.open("rb", buffering=0) as file:
                if _try(file, fcntl.LOCK_SH):
                    return None
                written = file.read(20).strip()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if written.isdigit() and _exists(int(written)):
            return int(written)
        time.sleep(0.005)  # a new owner is about to write its id
    return None


def _try(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _exists(pid: int) -> bool:
    import psutil

    return psutil.pid_exists(pid)

"""Shared and exclusive locks on an open file. They end with their process, and never bar reading or writing it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.system import fs

if sys.platform == "win32":
    from workbench.system.fs.kernel import lock as lock
    from workbench.system.fs.kernel import unlock
else:
    import fcntl

    def lock(opened: int, *, shared: bool = False, wait: bool = True) -> bool:
        """False if it is taken and `wait` is off."""
        try:
            fcntl.flock(opened, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            return False
        return True

    def unlock(opened: int) -> None:
        """Closing does it."""


@contextmanager
def lockable(path: Path, *, create: bool = True) -> Iterator[int]:
    """Opens a file for `lock`, which then lasts to the end of the block."""
    opened = fs.open_file(path, os.O_RDWR | os.O_CREAT if create else os.O_RDONLY, 0o600)
    try:
        yield opened
    finally:
        close(opened)


def close(opened: int) -> None:
    """Lets go of its lock at once."""
    unlock(opened)
    os.close(opened)

"""Crashes that leave Python no time to report them. Each process holds a file for its last traceback."""

import faulthandler
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from workbench.diagnostics import logs
from workbench.store.home import Home


@contextmanager
def recording(home: Home, kind: str) -> Iterator[list[str]]:
    """Gives the tracebacks that dead processes of this kind have left, each only once."""
    found, path = _collect(home, kind), logs.folder(home) / f".{kind}-{os.getpid()}.fault"

    def remove() -> None:
        with suppress(OSError):
            path.unlink()

    with ExitStack() as stack:
        with suppress(OSError):
            file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
            stack.callback(remove)
            stack.callback(os.close, file)
            stack.callback(faulthandler.disable)
            faulthandler.enable(file)
        yield found


def _collect(home: Home, kind: str) -> list[str]:
    found = []
    for path in logs.folder(home).glob(f".{kind}-*.fault"):
        import psutil

        with suppress(OSError, ValueError):
            pid = int(path.stem.rpartition("-")[2])
            if pid == os.getpid() or not psutil.pid_exists(pid):
                trace = path.read_text("utf-8", "replace").strip()
                path.unlink()
                found += [trace] if trace else []  # empty: it was killed
    return found

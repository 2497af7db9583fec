"""One window for a home on each display. A later launch hands over what it was asked to open, and ends.

It imports no Qt, so that the later launch is quick. The lock decides who is first, and the socket carries the wish.
"""

import os
import socket
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.store import doorbell
from workbench.store.home import Home
from workbench.system.locking import lock as take
from workbench.system.locking import lockable

SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_PATIENCE_SECONDS = 15.0


@dataclass(frozen=True)
class Wish:
    run: str | None = None
    demo: bool = False
    token: str = ""  # with which a Wayland desktop lets the window come forward
    id: str = field(default_factory=lambda: os.urandom(8).hex())  # one that is sent twice is granted once


class HandedOver(Exception):
    """The first window has taken the wish."""


def address(home: Home) -> Path:
    screen = "\n".join(os.environ.get(name, "") for name in SCREENS[:2])
    return home.root / f"window-{zlib.crc32(os.fsencode(screen)):08x}.sock"


@contextmanager
def be_first(home: Home, wish: Wish, patience: float = _PATIENCE_SECONDS) -> Iterator[socket.socket | None]:
    """Yields where later launches knock, or None if this window cannot be the one. Raises `HandedOver`."""
    path, deadline = address(home), time.monotonic() + patience
    with ExitStack() as held:
        listener = None
        with suppress(OSError, WorkbenchError):  # a window says what is wrong with its home
            home.create()
            lock = held.enter_context(lockable(path.with_suffix(".lock")))
            while not (first := take(lock, wait=False)) and time.monotonic() < deadline:
                if doorbell.ring(path, asdict(wish)):
                    raise HandedOver
                time.sleep(0.02)  # it is about to listen, or about to end
            if not first:
                print("workbench: The open window does not answer, so this is a second one.", file=sys.stderr)
            elif listener := doorbell.listen(path):
                held.enter_context(listener)
                held.callback(doorbell.remove, path)
        if listener is None:
            held.close()  # or the next launch would wait for an answer
        yield listener

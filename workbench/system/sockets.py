"""A listener that is known by a path, and that only those who may read its folder can reach."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from workbench.system import loopback

_LONGEST_ADDRESS = 100
_SECONDS = 5
CONNECTING_WAITS = sys.platform == "win32"  # for the listener to answer

if sys.platform == "win32":  # Python has no Unix sockets there
    listen, connect = loopback.listen, loopback.connect
else:

    def listen(path: Path) -> socket.socket:
        path.unlink(missing_ok=True)
        with ExitStack() as unless_it_works, _address(path) as address:
            listener = unless_it_works.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(address)
            path.chmod(0o600)
            listener.listen(64)
            unless_it_works.pop_all()
        return listener

    def connect(path: Path) -> socket.socket:
        with ExitStack() as unless_it_works, _address(path) as address:
            connection = unless_it_works.enter_context(socket.socket(socket.AF_UNIX))
            connection.settimeout(_SECONDS)
            connection.connect(address)
            unless_it_works.pop_all()
        return connection


@contextmanager
def _address(path: Path) -> Iterator[str]:
    """An address holds about 100 bytes, and a home's path can be longer."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield str(path)
    elif sys.platform == "linux":
        folder = os.open(path.parent, os.O_PATH)
        try:
            yield f"/proc/self/fd/{folder}/{path.name}"
        finally:
            os.close(folder)
    else:
        import tempfile

        with tempfile.TemporaryDirectory(dir="/tmp") as short:  # the account's own TMPDIR is long itself
            os.symlink(path.parent, f"{short}/to")
            yield f"{short}/to/{path.name}"

"""A port on loopback in place of a Unix socket. Any account can reach a port, so each side proves itself first.

The file at the path holds the port and two passwords. They last as long as one listener, so whoever takes the port
over from a dead one learns nothing of use, and is told no more.
"""

import os
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import asyncio

_HOST = "127.0.0.1"
_LENGTH = 32
_SECONDS = 5
_CONNECT_SECONDS = 0.5  # Windows tries a closed port for two seconds


class Listener(socket.socket):
    def __init__(self) -> None:
        super().__init__()
        self.knock, self.reply = (os.urandom(_LENGTH // 2).hex().encode() for _ in range(2))

    async def admits(self, reader: "asyncio.StreamReader", writer: "asyncio.StreamWriter") -> bool:
        import asyncio
        import hmac

        try:
            known = hmac.compare_digest(await asyncio.wait_for(reader.readexactly(_LENGTH), _SECONDS), self.knock)
        except (OSError, EOFError):
            return False
        if known:
            writer.write(self.reply)
        return known


def listen(path: Path) -> socket.socket:
    with ExitStack() as unless_it_works:
        listener = unless_it_works.enter_context(Listener())
        if sys.platform == "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        listener.bind((_HOST, 0))
        listener.listen(64)
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(b"%d %d %s %s" % (os.getpid(), listener.getsockname()[1], listener.knock, listener.reply))
        unless_it_works.pop_all()
    return listener


def connect(path: Path) -> socket.socket:
    import psutil

    try:
        pid, port, knock, reply = path.read_bytes().split()
        alive, address = psutil.pid_exists(int(pid)), (_HOST, int(port))
    except ValueError:  # it is being written
        alive = False
    if not alive:
        raise ConnectionRefusedError(path)
    with ExitStack() as unless_it_works:
        connection = unless_it_works.enter_context(socket.create_connection(address, _CONNECT_SECONDS))
        connection.settimeout(_SECONDS)
        connection.sendall(knock)
        heard = b""
        while len(heard) < _LENGTH and (more := connection.recv(_LENGTH - len(heard))):
            heard += more
        if heard != reply:
            raise ConnectionRefusedError(path)
        unless_it_works.pop_all()
    return connection

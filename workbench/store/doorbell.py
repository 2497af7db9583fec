"""Local sockets: a doorbell, a way to hand over keys in memory, and a pipe for token deltas.

They carry no authority. Commands go through the control database, which everyone also polls.
"""

import json
import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.system import loopback, sockets

if TYPE_CHECKING:
    from asyncio import Server, StreamReader, StreamWriter


def listen(path: Path) -> socket.socket | None:
    """The caller holds the lock that goes with `path`. None where such sockets cannot be had."""
    try:
        return sockets.listen(path)
    except OSError:
        return None


async def serve(listener: socket.socket, answer: "Callable[[StreamReader, StreamWriter], Awaitable[None]]") -> "Server":
    import asyncio  # the window's first paint does without it

    async def admit(reader: "StreamReader", writer: "StreamWriter") -> None:
        if isinstance(listener, loopback.Listener) and not await listener.admits(reader, writer):
            writer.close()
        else:
            await answer(reader, writer)

    return await asyncio.start_server(admit, sock=listener)


def remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def connect(path: Path) -> socket.socket | None:
    try:
        return sockets.connect(path)
    except OSError:
        return None


def ring(path: Path, message: Mapping[str, object]) -> bool:
    """Whether the other side has taken the message in."""
    return bool(ask(path, message))


def ask(path: Path, message: Mapping[str, object]) -> dict[str, object]:
    """The other side's answer; empty if there is none."""
    connection = connect(path)
    if connection is None:
        return {}
    with connection, connection.makefile("rb") as answers:
        try:
            connection.sendall(encode(message))
            return decode(answers.readline())
        except OSError:
            return {}


def encode(message: Mapping[str, object]) -> bytes:
    return json.dumps(message).encode() + b"\n"


def decode(line: bytes) -> dict[str, object]:
    try:
        message = json.loads(line)
    except ValueError:
        return {}
    return message if isinstance(message, dict) else {}


def keys_in(message: Mapping[str, object]) -> dict[str, str]:
    keys = message.get("keys")
    return {str(name): str(key) for name, key in keys.items()} if isinstance(keys, dict) else {}

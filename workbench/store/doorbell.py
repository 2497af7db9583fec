"""Local sockets: a doorbell, a way to hand over keys in memory, and a pipe for token deltas.

They carry no authority. Commands go through the control database, which everyone also polls.
"""

import json
import os
import socket
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_LONGEST_ADDRESS = 100


def listen(path: Path) -> socket.socket | None:
    """The caller holds the lock that goes with `path`. None where such sockets cannot be had."""
    try:
        path.unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
    except (OSError, AttributeError):
        return None
    try:
        with _address(path) as address:
            listener.bind(address)
        listener.listen(64)
    except OSError:
        listener.close()
        return None
    return listener


def connect(path: Path) -> socket.socket | None:
    try:
        connection = socket.socket(socket.AF_UNIX)
    except (OSError, AttributeError):
        return None
    try:
        connection.settimeout(5)
        with _address(path) as address:
            connection.connect(address)
    except OSError:
        connection.close()
        return None
    return connection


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


@contextmanager
def _address(path: Path) -> Iterator[str]:
    """An address holds about 100 bytes, and a home's path can be longer."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS or sys.platform != "linux":
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)

"""Follows a run as it happens: a nudge for each commit, and a model's reply as it is written."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from workbench.client.run import Run
from workbench.core.messages import Delta
from workbench.store import doorbell
from workbench.system import sockets

POLL_SECONDS = 0.25
_LONGEST_LINE = 2**24


@dataclass(frozen=True)
class Look:
    """The log may have grown, or the worker may have come or gone."""


@dataclass(frozen=True)
class Streamed:
    request_seq: int  # of the `model_requested` event that this answers
    delta: Delta


async def follow(run: Run) -> AsyncIterator[Look | Streamed]:
    """Never ends. A follower that joins in mid-reply first gets all of that reply so far."""
    deltas = TypeAdapter(Delta)
    while True:
        yield Look()
        connection = await _connect(run.link.home.worker_socket(run.id))
        if connection is None:
            await asyncio.sleep(POLL_SECONDS)
            continue
        reader, writer = await asyncio.open_connection(sock=connection, limit=_LONGEST_LINE)
        try:
            writer.write(doorbell.encode({"follow": True}))
            with suppress(OSError, ValueError, ValidationError):
                while line := await reader.readline():
                    message = doorbell.decode(line)
                    seq = message.get("request")
                    yield Streamed(seq, deltas.validate_python(message["delta"])) if isinstance(seq, int) else Look()
        finally:
            writer.close()
        await asyncio.sleep(POLL_SECONDS / 5)


async def _connect(path: Path) -> socket.socket | None:
    return await asyncio.to_thread(doorbell.connect, path) if sockets.CONNECTING_WAITS else doorbell.connect(path)

"""A worker's socket. Clients ring it and hand over keys; followers hear of commits and get token deltas."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from workbench.core.messages import Delta
from workbench.store import doorbell

_MOST_UNSENT = 2**22  # a follower that falls this far behind is cut off, and joins again


class Switchboard:
    def __init__(self, keys: dict[str, str]) -> None:
        self.keys = keys
        self.bell = asyncio.Event()
        self._followers: set[asyncio.StreamWriter] = set()
        self._reply: list[bytes] = []  # so far, for those who join late
        self._request = 0

    @asynccontextmanager
    async def listening(self, path: Path) -> AsyncIterator[None]:
        listener = doorbell.listen(path)
        server = await doorbell.serve(listener, self._answer) if listener else None
        try:
            yield
        finally:
            if server:
                server.close()
                doorbell.remove(path)
            for follower in self._followers:
                follower.close()

    def committed(self, seq: int, *, request: bool | None) -> None:
        """`request`: a model call has begun (True), has ended (False), or neither (None)."""
        if request is not None:
            self._request, self._reply = seq, []
        self._tell(doorbell.encode({"seq": seq}))

    def show(self, delta: Delta) -> None:
        self._reply.append(doorbell.encode({"request": self._request, "delta": dataclasses.asdict(delta)}))
        self._tell(self._reply[-1])

    def _tell(self, line: bytes) -> None:
        for follower in list(self._followers):
            if follower.is_closing() or follower.transport.get_write_buffer_size() > _MOST_UNSENT:
                self._followers.discard(follower)
                follower.transport.abort()
            else:
                follower.write(line)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError):
            message = doorbell.decode(await reader.readline())
            self.keys.update(doorbell.keys_in(message))
            writer.write(doorbell.encode({"heard": True}))
            if message.get("follow"):
                writer.writelines(self._reply)
                self._followers.add(writer)
                return
            self.bell.set()
        writer.close()

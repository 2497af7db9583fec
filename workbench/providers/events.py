"""The events of a response body.

The SDKs' own iterators take a plain JSON answer for an empty stream, and skip events that have no name
as well as llama.cpp's `error:` lines. So the SDKs make the request, and the body is read here.
"""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Iterator

from workbench.core.messages import Json
from workbench.providers.failure import Failure
from workbench.providers.loose import mapping

DONE = "[DONE]"  # the type of the event that stands for this line
WHOLE = "[WHOLE]"  # the type of the one event of an answer that was not streamed; it is under "body"


async def read_events(chunks: AsyncIterator[bytes]) -> AsyncGenerator[Json, None]:
    """Raises a Failure for an error that the body reports."""
    pending = bytearray()
    async for chunk in chunks:
        pending += chunk
        if len(pending.strip()) > len(b"event:"):
            break
    pending = pending.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not pending or pending.startswith((b"data:", b"event:", b"error:", b"id:", b"retry:", b":")):
        lines = _Lines()
        for event in lines.feed(bytes(pending)):
            yield event
        async for chunk in chunks:
            for event in lines.feed(chunk):
                yield event
        for event in lines.finish():
            yield event
        return
    async for chunk in chunks:
        pending += chunk
    body = _event(pending.decode(errors="replace")) if pending.startswith((b"{", b"[")) else {}
    if not body.keys() & {"content", "output", "choices"}:
        raise Failure("the answer is not a model's. Check the base URL.", codes=("invalid_request_error",))
    yield {"type": WHOLE, "body": body}


class _Lines:
    def __init__(self) -> None:
        self._rest = b""
        self._name = ""
        self._data: list[str] = []

    def feed(self, chunk: bytes) -> Iterator[Json]:
        *lines, self._rest = (self._rest + chunk).split(b"\n")
        for line in lines:
            field, _, value = line.decode(errors="replace").rstrip("\r").partition(":")
            if field == "event":
                self._name = value.strip()
            elif field in ("data", "error"):
                self._name = "error" if field == "error" else self._name
                self._data.append(value.removeprefix(" "))
            elif not line.strip():
                data, name = "\n".join(self._data).strip(), self._name
                self._data, self._name = [], ""
                if data and name != "ping":
                    yield {"type": DONE} if data == DONE else _event(data, name)

    def finish(self) -> Iterator[Json]:
        """A last event may lack its blank line. Half an event is left for the caller to find cut."""
        try:
            yield from self.feed(b"\n\n")
        except _Garbled:
            return


class _Garbled(Failure):
    pass


def _event(data: str, name: str = "") -> Json:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        raise Failure(data) if name == "error" else _Garbled("its reply is not valid JSON.") from None
    event = mapping(value[0] if isinstance(value, list) and value else value)
    if event.get("error") or "error" in (name, event.get("type"), event.get("object")):
        raise Failure.parse(value)
    return {"type": name} | event if name else event

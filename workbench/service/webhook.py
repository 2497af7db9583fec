"""`POST /wake/RUN` on loopback, for programs that hold the token."""

import asyncio
import hmac
import json
import math
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus

import h11

from workbench.core.errors import WorkbenchError
from workbench.store import wakes
from workbench.store.control import Control
from workbench.store.home import Home

MOST_BYTES = 65_536
PER_MINUTE = 120  # over all runs; so many may also come at once
_LONGEST_KEY = 200
_MOST_CONNECTIONS = 200
_READ_SECONDS = 10.0
_STATUS: dict[type, int] = {wakes.NoSuchRun: 404, wakes.Ended: 409, wakes.Full: 429}


class _Refused(Exception):
    def __init__(self, status: int, why: str, **headers: str) -> None:
        self.status, self.why, self.headers = status, why, headers


class Webhook:
    def __init__(self, home: Home, ring: Callable[[], None]) -> None:
        self._home, self._control, self._ring = home, Control(home), ring
        self._server: asyncio.Server | None = None
        self._wanted: int | None = None
        self._connections = 0
        self._allowance, self._counted_at = float(PER_MINUTE), time.monotonic()
        self.port: int | None = None
        self.problem: str | None = None

    async def listen(self, port: int | None) -> None:
        """None turns it off. A port that was taken is tried again at the next call."""
        if port != self._wanted:
            self.close()
        self._wanted = port
        if port is None or self._server:
            return
        try:
            self._server = await asyncio.start_server(self._serve, "127.0.0.1", port)
            self.port, self.problem = self._server.sockets[0].getsockname()[1], None
        except (OSError, OverflowError) as error:
            why = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
            self.problem = f"The webhook cannot listen on port {port}: {why}."

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server = self.port = self.problem = None

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connections += 1
        try:
            with suppress(OSError, h11.LocalProtocolError):
                if self._connections <= _MOST_CONNECTIONS:
                    await self._answer(h11.Connection(h11.SERVER), reader, writer)
        finally:
            self._connections -= 1
            writer.close()

    async def _answer(self, http: h11.Connection, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answer: dict[str, object]
        headers: dict[str, str] = {}
        try:
            new = await self._take(http, reader, writer)
            status, answer = 202 if new else 200, {"queued": new}
        except _Refused as refusal:
            status, answer, headers = refusal.status, {"error": refusal.why}, refusal.headers
        body = json.dumps(answer).encode() + b"\n"
        headers |= {"Content_Type": "application/json", "Content_Length": str(len(body)), "Connection": "close"}
        fields = [(name.replace("_", "-"), value) for name, value in headers.items()]
        head = http.send(h11.Response(status_code=status, reason=HTTPStatus(status).phrase, headers=fields))
        writer.write((head or b"") + body)
        writer.write_eof()
        async with asyncio.timeout(1):  # closing on bytes that are unread would cost the sender our answer
            while await reader.read(MOST_BYTES):
                pass

    async def _take(self, http: h11.Connection, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        try:
            async with asyncio.timeout(_READ_SECONDS):
                if not isinstance(request := await _next(http, reader), h11.Request):
                    raise _Refused(400, "There is no request.")
                run, key = self._admit(request)
                if http.they_are_waiting_for_100_continue:
                    writer.write(http.send(h11.InformationalResponse(status_code=100, headers=[])) or b"")
                text = await _text(http, reader)
        except TimeoutError:
            raise _Refused(408, "The request took too long.") from None
        except h11.RemoteProtocolError as error:
            raise _Refused(error.error_status_hint, "This is not a valid HTTP request.") from None
        try:
            new = await asyncio.to_thread(self._queue, run, text, key)
        except WorkbenchError as error:
            status = _STATUS.get(type(error), 503)
            raise _Refused(status, str(error), **({"Retry_After": "5"} if status >= 429 else {})) from None
        self._ring()
        return new

    def _queue(self, run: str, text: str, key: str | None) -> bool:
        if not self._home.control.exists():
            raise wakes.NoSuchRun(f"There is no run {run!r}.")
        return self._control.wake(run, text, "webhook", key)

    def _admit(self, request: h11.Request) -> tuple[str, str | None]:
        """The token comes first, so that a stranger neither learns of runs nor uses up the rate."""
        headers, token = dict(request.headers), b""
        with suppress(OSError):
            token = self._home.webhook_token.read_bytes().strip()
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        if not (token and hmac.compare_digest(given.strip(), token) and scheme.lower() == b"bearer"):
            raise _Refused(401, "Give the header `Authorization: Bearer TOKEN`.", WWW_Authenticate="Bearer")
        if not (found := re.fullmatch(rb"/wake/(\w{1,100})/?", request.target)):
            raise _Refused(404, "The address is /wake/RUN, with a run's whole id.")
        if request.method != b"POST":
            raise _Refused(405, "Use POST.", Allow="POST")
        now = time.monotonic()
        self._allowance = min(PER_MINUTE, self._allowance + (now - self._counted_at) * PER_MINUTE / 60)
        self._counted_at = now
        if self._allowance < 1:
            wait = math.ceil((1 - self._allowance) * 60 / PER_MINUTE)
            raise _Refused(429, f"The limit is {PER_MINUTE} requests a minute.", Retry_After=str(wait))
        self._allowance -= 1
        _check_size(int(headers.get(b"content-length", 0)))
        if len(key := headers.get(b"idempotency-key", b"")) > _LONGEST_KEY:
            raise _Refused(400, f"An Idempotency-Key has {_LONGEST_KEY} characters at most.")
        return found[1].decode().lower(), key.decode("latin-1") or None


async def _next(http: h11.Connection, reader: asyncio.StreamReader) -> object:
    while (event := http.next_event()) is h11.NEED_DATA:
        http.receive_data(await reader.read(MOST_BYTES))
    return event


async def _text(http: h11.Connection, reader: asyncio.StreamReader) -> str:
    body = bytearray()
    while isinstance(event := await _next(http, reader), h11.Data):
        body += event.data
        _check_size(len(body))
    try:
        text = body.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise _Refused(400, "The body is not UTF-8 text.") from None
    if not text.strip():
        raise _Refused(400, "The body is empty. It is the event's text.")
    return text


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise _Refused(413, f"The body has more than {MOST_BYTES:,} bytes.")

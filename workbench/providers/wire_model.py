"""One attempt at a reply, on any wire."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

import httpx2

from workbench.api.model import ModelError
from workbench.core.config import ModelChoice
from workbench.core.messages import Delta, Json, Reply, Request
from workbench.core.text import encodable
from workbench.providers import problems
from workbench.providers.endpoint import Endpoint
from workbench.providers.events import read_events
from workbench.providers.failure import Failure
from workbench.providers.history import mend
from workbench.providers.quirks import Quirks, remedies
from workbench.providers.wire import Client, Decoder, Outgoing, Wire

CONNECTION_ERRORS = (httpx2.HTTPError, httpx2.InvalidURL, httpx2.StreamError, OSError)
_CONNECT_SECONDS = 20
# Reading a body to its end lets the connection serve the next request, but is not worth a long wait.
_DRAIN_SECONDS = 1


class WireModel:
    def __init__(
        self, wire: Wire, choice: ModelChoice, key: str | None, load_image: Callable[[str], bytes], read_timeout: float
    ) -> None:
        self._wire = wire
        self._choice = choice
        self._endpoint = Endpoint(choice.provider, choice.base_url, key)
        self._load_image = load_image
        self._read_timeout = read_timeout
        self._quirks = Quirks(effort=choice.effort)
        self._client: Client | None = None
        self._connecting = asyncio.Lock()

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        self._endpoint.check()
        quirks = self._quirks
        body = self._encode(request, quirks)
        while True:
            decoder = self._wire.decoder(on_delta)
            try:
                reply = await self._exchange(body, decoder)
            except Failure as failure:
                if problems.spoilt_reply(failure):
                    return decoder.reply("rejected")
                remedy = None if decoder.wrote else self._remedy(request, quirks, body, failure)
                if remedy is None:
                    raise problems.refusal(failure, self._endpoint, billed=decoder.wrote or failure.late) from None
                quirks, body = remedy
            else:
                # Only what led to a reply is remembered, so that a misread refusal costs no later request anything.
                self._quirks = replace(quirks, room=None)
                return reply

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    def _encode(self, request: Request, quirks: Quirks) -> Json:
        turns = mend(request, self._choice.id, quirks, self._load_image)
        body: Json = encodable(self._wire.encode(Outgoing(self._choice.name, request, turns, quirks, self._endpoint)))
        return body

    def _remedy(self, request: Request, quirks: Quirks, refused: Json, failure: Failure) -> tuple[Quirks, Json] | None:
        for remedy in remedies(quirks, failure, request, self._wire.options):
            if remedy != quirks and (body := self._encode(request, remedy)) != refused:
                return remedy, body
        return None

    async def _exchange(self, body: Json, decoder: Decoder) -> Reply:
        try:
            await self._stream(await self._connect(), body, decoder)
        except CONNECTION_ERRORS as error:
            if decoder.stop is None:
                raise problems.disconnection(error, self._endpoint, self._read_timeout) from None
        if decoder.stop is None:
            raise ModelError("transient", f"The reply from {self._endpoint.server} was cut off.", billed=True)
        return decoder.reply(decoder.stop)

    async def _stream(self, client: Client, body: Json, decoder: Decoder) -> None:
        clock = asyncio.get_running_loop().time
        began = False
        try:
            async with (
                client.post(body) as response,
                # The socket's own time-out is not enough: a stalled server may go on sending keep-alives.
                asyncio.timeout(self._read_timeout) as silence,
                aclosing(read_events(response.aiter_bytes())) as events,
            ):
                async for event in events:
                    began = True
                    if not decoder.closed:
                        decoder.feed(event)
                        silence.reschedule(clock() + (_DRAIN_SECONDS if decoder.closed else self._read_timeout))
        except Failure as failure:
            if decoder.closed:
                return
            if failure.status is None:
                statuses = (self._wire.statuses.get(code) for code in reversed(failure.codes))
                failure.implied = next(filter(None, statuses), None)
            # Hidden reasoning may have begun though nothing was written.
            failure.late = began and problems.classify(failure) == "transient"
            raise

    async def _connect(self) -> Client:
        async with self._connecting:
            if self._client is None:
                timeout = httpx2.Timeout(self._read_timeout, connect=_CONNECT_SECONDS)
                # In a thread, so that importing the SDK does not hold up a Stop.
                self._client = await asyncio.to_thread(self._wire.connect, self._endpoint, timeout)
            return self._client

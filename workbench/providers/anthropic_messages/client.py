"""The anthropic SDK. Importing this module imports it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anthropic
import httpx2

from workbench.core.messages import Json
from workbench.providers.endpoint import Endpoint
from workbench.providers.sdk_errors import translated
from workbench.providers.wire import untransformed


class AnthropicClient:
    def __init__(self, endpoint: Endpoint, timeout: httpx2.Timeout) -> None:
        self._sdk = anthropic.AsyncAnthropic(
            api_key=endpoint.credential, base_url=endpoint.url, timeout=timeout, max_retries=0, open_telemetry=False
        )
        # The constructor fills these from the environment, and has no way to decline.
        self._sdk._custom_headers = {}
        self._calls = self._sdk.messages.with_streaming_response

    @asynccontextmanager
    async def post(self, body: Json) -> AsyncIterator[httpx2.Response]:
        with translated(anthropic.AnthropicError):
            async with self._calls.create(**untransformed(body)) as response:
                yield response.http_response

    async def models(self) -> bytes:
        with translated(anthropic.AnthropicError):
            async with self._sdk.models.with_streaming_response.list(limit=1000) as response:
                return await response.read()

    async def close(self) -> None:
        await self._sdk.close()

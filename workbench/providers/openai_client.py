"""The openai SDK, for both of its wires. Importing this module imports the SDK."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2
import openai

from workbench.core.messages import Json
from workbench.providers.endpoint import Endpoint
from workbench.providers.sdk_errors import translated
from workbench.providers.wire import untransformed


class OpenAIClient:
    def __init__(self, endpoint: Endpoint, timeout: httpx2.Timeout) -> None:
        sdk = openai.AsyncOpenAI(api_key=endpoint.credential, base_url=endpoint.url, timeout=timeout, max_retries=0)
        # The constructor fills these from the environment, and has no way to decline.
        sdk.organization = sdk.project = sdk.admin_api_key = None
        sdk._custom_headers = {}
        self._sdk = sdk
        self._calls = (sdk.responses if endpoint.provider == "openai" else sdk.chat.completions).with_streaming_response

    @asynccontextmanager
    async def post(self, body: Json) -> AsyncIterator[httpx2.Response]:
        with translated(openai.OpenAIError):
            async with self._calls.create(**untransformed(body)) as response:
                yield response.http_response

    async def models(self) -> bytes:
        with translated(openai.OpenAIError):
            async with self._sdk.models.with_streaming_response.list() as response:
                return await response.read()

    async def close(self) -> None:
        await self._sdk.close()

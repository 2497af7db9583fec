"""The way in to the real providers. No SDK is imported before the first request."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass

import httpx2

from workbench.api.model import Model, ModelError
from workbench.core.config import ModelChoice, Provider
from workbench.core.errors import BadInput
from workbench.core.text import count, one_line
from workbench.providers import anthropic_messages, openai_chat, openai_responses, problems
from workbench.providers.endpoint import Endpoint
from workbench.providers.failure import Failure
from workbench.providers.loose import mapping, mappings, string
from workbench.providers.wire import Wire
from workbench.providers.wire_model import CONNECTION_ERRORS, WireModel

# The default is a model whose price is known, so that a cap works with no further question.
SUGGESTED: dict[Provider, tuple[str, ...]] = {
    "anthropic": (
        "claude-opus-5-5",
        "claude-sonnet-5-5",
        "claude-opus-5-6",
        "claude-sonnet-5-6",
        "claude-fable-5-2",
        "claude-haiku-5-5",
    ),
    "openai": ("gpt-6.2-sol", "gpt-6.3-astra", "gpt-6.1-terra", "gpt-6-luna"),
    "openai-chat": (),  # only the server knows: see `check_connection`
    "scripted": (),
}
READ_TIMEOUT = 600.0  # a local model may read and think for minutes before its first byte

_WIRES: dict[Provider, Wire] = {
    "anthropic": anthropic_messages.WIRE,
    "openai": openai_responses.WIRE,
    "openai-chat": openai_chat.WIRE,
}


@dataclass(frozen=True)
class ConnectionReport:
    ok: bool
    message: str
    models: tuple[str, ...] = ()


def open_model(
    choice: ModelChoice, key: str | None, load_image: Callable[[str], bytes], *, read_timeout: float = READ_TIMEOUT
) -> Model:
    """Keep the model for as long as its key holds: it remembers what its server does not take."""
    return WireModel(wire_of(choice.provider), choice, key, load_image, read_timeout)


async def check_connection(
    provider: Provider, base_url: str | None, key: str | None, *, seconds: float = 14
) -> ConnectionReport:
    """Lists the server's models, which spends no tokens."""
    wire, endpoint = wire_of(provider), Endpoint(provider, base_url, key)
    try:
        endpoint.check()
        async with asyncio.timeout(seconds):
            models = _names(await _list_models(wire, endpoint))
    except ModelError as error:
        return ConnectionReport(False, str(error))
    except Failure as failure:
        hint = " Check the base URL; some servers work without listing their models." if failure.status == 404 else ""
        return ConnectionReport(False, f"{str(problems.refusal(failure, endpoint)).rstrip('.')}.{hint}")
    except CONNECTION_ERRORS as error:
        return ConnectionReport(False, str(problems.disconnection(error, endpoint, seconds)))
    if models is None:
        return ConnectionReport(
            False, f"{endpoint.server} answered, but not with a list of models. Check the base URL."
        )
    return ConnectionReport(
        True, f"Connected to {endpoint.server}, which offers {count(len(models), 'model')}.", models
    )


def wire_of(provider: Provider) -> Wire:
    if provider not in _WIRES:
        raise BadInput(f"The provider {provider!r} has no server.")
    return _WIRES[provider]


async def _list_models(wire: Wire, endpoint: Endpoint) -> bytes:
    client = await asyncio.to_thread(wire.connect, endpoint, httpx2.Timeout(READ_TIMEOUT))
    try:
        return await client.models()
    finally:
        await client.close()


def _names(listing: bytes) -> tuple[str, ...] | None:
    try:
        body = json.loads(listing)
    except (ValueError, RecursionError):
        return None
    if not isinstance(body, list) and "data" not in mapping(body):
        return None
    entries = mappings(body if isinstance(body, list) else body["data"])
    return tuple(dict.fromkeys(one_line(name, 200) for entry in entries if (name := string(entry.get("id")))))

"""Anthropic's Messages."""

import httpx2

from workbench.providers.anthropic_messages.decode import MessagesDecoder
from workbench.providers.anthropic_messages.encode import encode
from workbench.providers.anthropic_messages.errors import OPTIONS, STATUSES
from workbench.providers.endpoint import Endpoint
from workbench.providers.wire import Client, Wire


def _connect(endpoint: Endpoint, timeout: httpx2.Timeout) -> Client:
    from workbench.providers.anthropic_messages.client import AnthropicClient

    return AnthropicClient(endpoint, timeout)


WIRE = Wire(_connect, encode, MessagesDecoder, OPTIONS, STATUSES)

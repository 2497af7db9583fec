"""What differs from wire to wire."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Literal, Protocol

import httpx2

from workbench.core.messages import Delta, Json, Reply, Request, Stop, Text, Thinking, ToolCall
from workbench.core.money import Usage
from workbench.core.text import encodable
from workbench.providers.endpoint import Endpoint
from workbench.providers.history import Turn
from workbench.providers.quirks import Quirks


@dataclass(frozen=True)
class Outgoing:
    """All that an encoder needs."""

    model: str
    request: Request
    turns: Sequence[Turn]  # the request's messages, mended
    quirks: Quirks
    endpoint: Endpoint

    @property
    def limit(self) -> int:
        return self.quirks.limit(self.request)

    def may_use(self, option: str) -> bool:
        return option not in self.quirks.without


class Decoder(ABC):
    """Builds one reply from a response's events."""

    def __init__(self, on_delta: Callable[[Delta], None]) -> None:
        self._on_delta = on_delta
        self.stop: Stop | None = None  # None until the reply is whole
        self.closed = False  # the last event has come
        self.wrote = False

    @abstractmethod
    def feed(self, event: Json) -> None: ...

    @abstractmethod
    def blocks(self) -> list[Text | Thinking | ToolCall]: ...

    @abstractmethod
    def usage(self) -> Usage | None: ...

    def show(self, kind: Literal["text", "thinking", "tool_call"], text: str, tool: str = "") -> None:
        if text:
            self.wrote = True
            self._on_delta(Delta(kind, encodable(text), encodable(tool)))

    def reply(self, stop: Stop) -> Reply:
        blocks = self.blocks()
        if stop in ("refusal", "rejected"):  # the provider has disowned these calls
            blocks = [block for block in blocks if not isinstance(block, ToolCall)]
        return Reply(blocks=tuple(blocks), stop=stop, usage=self.usage())


class Client(Protocol):
    """An SDK's client. It raises a Failure for a status, and httpx's own errors for a connection."""

    def post(self, body: Json) -> AbstractAsyncContextManager[httpx2.Response]: ...

    async def models(self) -> bytes: ...

    async def close(self) -> None: ...


@dataclass(frozen=True)
class Wire:
    connect: Callable[[Endpoint, httpx2.Timeout], Client]  # imports the SDK, which takes a second or two
    encode: Callable[[Outgoing], Json]
    decoder: Callable[[Callable[[Delta], None]], Decoder]
    options: Mapping[str, str]  # what a request can do without, each with the words of a server that refuses it
    statuses: Mapping[str, int]  # what an error's code stands for inside a stream


def untransformed(body: Json) -> Json:
    """An SDK's arguments. It walks each list against its types, on every call, unless that comes as `extra_body`."""
    lists = {name: value for name, value in body.items() if isinstance(value, list)}
    return body | {name: [] for name in lists} | {"extra_body": lists | body.get("extra_body", {})}

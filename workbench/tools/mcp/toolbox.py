"""One server as a toolbox. It starts when it is first needed, and again after it has died or hung."""

from __future__ import annotations

import asyncio
import importlib
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from workbench.api.tools import McpServer, Offer, Output
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Json, Role
from workbench.tools.mcp import translation

if TYPE_CHECKING:
    from workbench.tools.mcp.connection import Connection

_REST_SECONDS = 300.0  # so that a server which hangs as it starts does not hold up every turn


class ServerToolbox:
    def __init__(
        self, server: McpServer, environment: Mapping[str, str], mark: str, secrets: Callable[[], Sequence[str]]
    ) -> None:
        """`server` has its variables filled in. `mark` is the run's, by which its orphans are found."""
        self.server, self._parts = server, (environment, mark, secrets)
        self.name = f"The MCP server {server.name!r}"
        self._connection: Connection | None = None
        self._offers: dict[str, Offer] | None = None
        self._hung_at: float | None = None
        self._starting = asyncio.Lock()

    async def tools(self, role: Role) -> Sequence[Offer]:
        if role not in self.server.roles:
            return ()
        if self._offers is None:  # else they stay as they were, and so does the prompt
            if self._hung_at and time.monotonic() - self._hung_at < _REST_SECONDS:
                raise self._too_slow()
            await self._connect()
        return list((self._offers or {}).values())

    async def call(self, role: Role, name: str, arguments: Json) -> Output:
        fresh = self._connection is None
        connection = await self._connect()
        own_name, offer = next(((k, o) for k, o in (self._offers or {}).items() if o.name == name), ("", None))
        if offer is None:
            return Output(f"{self.name} has no tool {name} any more.", outcome="error")
        from mcp.shared.exceptions import ConnectionClosedError, MCPError

        try:
            async with asyncio.timeout(self.server.call_seconds):
                return translation.output(await connection.call(own_name, arguments))
        except asyncio.CancelledError:
            await self.close()  # nothing else is sure to end the work
            raise
        except TimeoutError:
            await self.close()
            text = f"{self.name} gave no answer in {self.server.call_seconds:g} s, and starts again for the next call."
            return Output(text, outcome="timeout")
        except Exception as error:
            # Over HTTP, a lost session comes as an ordinary error, and a new connection costs little.
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError) and self.server.command:
                return Output(connection.cause(error), outcome="error", untrusted=True)
            await self.close()
            if offer.read_only and not fresh:  # it may have died long before this call
                return await self.call(role, name, arguments)
            text = f"{self.name} failed, and starts again for the next call: {connection.cause(error)}"
            return Output(text + connection.last_words(), outcome="error", untrusted=True)

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    async def _connect(self) -> Connection:
        async with self._starting:
            if self._connection and self._connection.alive:
                return self._connection
            await self.close()
            # In a thread, so that importing the SDK does not hold up a Stop.
            module = await asyncio.to_thread(importlib.import_module, "workbench.tools.mcp.connection")
            connection: Connection = module.Connection(self.server, *self._parts)
            self._connection = connection
            try:
                async with asyncio.timeout(self.server.start_seconds):
                    await connection.started()
            except BaseException as error:
                await self.close()
                if isinstance(error, TimeoutError):
                    self._hung_at = time.monotonic()
                    raise self._too_slow(connection.last_words()) from None
                raise
            self._offers, self._hung_at = translation.offers(self.server, connection.tools), None
            return connection

    def _too_slow(self, words: str = "") -> WorkbenchError:
        return WorkbenchError(f"it did not start in {self.server.start_seconds:g} s.{words}")

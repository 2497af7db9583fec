"""One life of one server. A task of its own holds it, since the SDK must be left by the task that entered it."""

import asyncio
import contextlib
import logging
import os
import uuid
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from workbench.api.tools import McpServer
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Json
from workbench.core.text import one_line, redact
from workbench.system import pipes
from workbench.system.shell import find_program
from workbench.workspace.running import orphans
from workbench.workspace.running.output import Log
from workbench.workspace.running.starting import kept_server

_MOST_TOOLS = 2000
_CLOSE_SECONDS = 8.0
# The SDK logs what it cannot parse, which may hold secrets.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("mcp").propagate = False


class Connection:
    def __init__(
        self, server: McpServer, environment: Mapping[str, str], mark: str, secrets: Callable[[], Sequence[str]]
    ) -> None:
        """Starts at once. `server` has its variables filled in."""
        self._server, self._environment, self._secrets = server, environment, secrets
        self._mark = mark + uuid.uuid4().hex
        self._errors = Log(4096)
        self._client: Client | None = None
        self._failure = ""
        self._ready, self._leave = asyncio.Event(), asyncio.Event()
        self.tools: list[types.Tool] = []
        self._task = asyncio.create_task(self._hold())

    @property
    def alive(self) -> bool:
        return not self._task.done() and not self._leave.is_set()

    async def started(self) -> None:
        await self._ready.wait()
        if self._client is None:
            raise WorkbenchError(f"it did not start: {self._failure}{self.last_words()}")

    async def call(self, name: str, arguments: Json) -> types.CallToolResult:
        assert self._client
        return await self._client.call_tool(name, arguments)

    async def close(self) -> None:
        self._leave.set()
        if self._client is None:
            self._task.cancel()
        await asyncio.wait([self._task], timeout=_CLOSE_SECONDS)
        self._task.cancel()
        if self._server.command:
            await asyncio.to_thread(orphans.end_marked, self._mark)

    def last_words(self) -> str:
        words = " ".join(self._errors.since(0, self._secrets(), final=True)[0].split())[-500:]
        return f" Its last words: {words}" if words else ""

    def cause(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        # An address may hold a key that does not look like one.
        text = str(error).replace(self._server.url, "its address") if self._server.url else str(error)
        return f"{one_line(redact(text, self._secrets()), 1000).rstrip('.') or type(error).__name__}."

    async def _hold(self) -> None:
        try:
            async with self._stdio() if self._server.command else self._http() as client:
                self.tools, self._client = await _all_tools(client), client
                self._ready.set()
                await self._leave.wait()
        except Exception as error:
            self._failure = self.cause(error)
        finally:
            self._ready.set()

    @contextlib.asynccontextmanager
    async def _http(self) -> AsyncIterator[Client]:
        async with (
            httpx2.AsyncClient(headers=self._server.headers, timeout=httpx2.Timeout(30, read=None)) as http,
            Client(streamable_http_client(self._server.url, http_client=http), validate_tool_results=False) as client,
        ):
            yield client

    @contextlib.asynccontextmanager
    async def _stdio(self) -> AsyncIterator[Client]:
        server = self._server
        environment = {**self._environment, **server.env, orphans.MARK: self._mark}
        if not Path(server.cwd).is_dir():
            raise WorkbenchError(f"its folder {server.cwd} does not exist")
        command = os.path.expanduser(server.command)
        folders = [""] if os.path.dirname(command) else os.get_exec_path(environment)
        program = find_program(command, (os.path.abspath(os.path.join(server.cwd, folder)) for folder in folders))
        if not program:
            raise WorkbenchError(f"there is no program {server.command!r}. Its arguments belong in `args`")
        first, *words = kept_server([program, *server.args])
        parameters = StdioServerParameters(command=first, args=words, env=environment, cwd=server.cwd)
        outlet, inlet = pipes.roomy()
        with contextlib.closing(pipes.Tap(self._errors.add, outlet)), open(inlet, "w") as errors:
            async with Client(stdio_client(parameters, errors), validate_tool_results=False) as client:
                yield client


async def _all_tools(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor = None
    while client.server_capabilities.tools is not None and len(tools) < _MOST_TOOLS:
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor) or not page.tools:
            break
    return tools

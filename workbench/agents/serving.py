"""Serves our tools to an agent over MCP. It starts a small bridge, which leads to a port on loopback."""

import asyncio
import base64
import hmac
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from workbench.agents.telling import SERVER
from workbench.api.agent import ToolServer
from workbench.core.messages import Json, ToolMessage, ToolSpec
from workbench.system.shell import find_bash

Answer = Callable[[str, Json], Awaitable[ToolMessage]]

_LONGEST_LINE = 1 << 26
# In bash, since every run has that, and the sandbox may not show our Python.
_BRIDGE = """exec 3<>/dev/tcp/127.0.0.1/{port} || exit
echo {token} >&3
PATH=/bin:/usr/bin:"$PATH"
cat <&3 &
cat >&3
kill $!
"""


class _Lines:
    """A connection, in the shape of the files that the SDK's stdio transport reads and writes."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


@asynccontextmanager
async def serving(
    tools: Sequence[ToolSpec], answer: Answer, load: Callable[[str], bytes], private: Path
) -> AsyncIterator[ToolServer]:
    token, server = secrets.token_hex(24), _server(tools, answer, load)
    connections: set[asyncio.Task[None]] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(Exception):  # a connection that breaks is the agent's to notice
                if hmac.compare_digest(await reader.readexactly(len(token) + 1), f"{token}\n".encode()):
                    lines = cast(Any, _Lines(reader, writer))
                    async with stdio_server(lines, lines) as (received, sent):
                        await server.run(received, sent, server.create_initialization_options())
        finally:
            writer.close()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connections.add(task := asyncio.create_task(serve(reader, writer)))
        task.add_done_callback(connections.discard)

    listener = await asyncio.start_server(accept, "127.0.0.1", 0, limit=_LONGEST_LINE)
    try:
        bridge = private / "workbench-tools.sh"
        bridge.write_bytes(_BRIDGE.format(port=listener.sockets[0].getsockname()[1], token=token).encode())
        yield ToolServer(SERVER, (find_bash() or "bash", str(bridge)), tuple(tool.name for tool in tools))
    finally:
        listener.close()
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)


def _server(tools: Sequence[ToolSpec], answer: Answer, load: Callable[[str], bytes]) -> Server[Any]:
    async def list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
        listed = [types.Tool(name=t.name, description=t.description, input_schema=t.parameters) for t in tools]
        return types.ListToolsResult(tools=listed)

    async def call_tool(_context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        result = await answer(call.name, call.arguments or {})
        images = [
            types.ImageContent(type="image", data=base64.b64encode(load(each.ref)).decode(), mime_type=each.media_type)
            for each in result.images
        ]
        text = types.TextContent(type="text", text=result.text)
        return types.CallToolResult(content=[text, *images], is_error=result.is_error)

    return Server(SERVER, on_list_tools=list_tools, on_call_tool=call_tool)

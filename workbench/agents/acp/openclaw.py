"""OpenClaw, through `openclaw acp` and a gateway of our own.

The person's gateway is never used: it would run commands outside the sandbox, with their channels, hooks and memory.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from workbench.agents import installs
from workbench.agents.acp import openclaw_settings
from workbench.agents.acp.calls import Sighting
from workbench.agents.acp.program import Program, Started
from workbench.agents.failures import START_SECONDS
from workbench.api.agent import Abilities, Child, Conversation, Needs, Probe
from workbench.api.model import ModelError
from workbench.core.messages import Json
from workbench.core.text import one_line, printable

_FAILED = re.compile(r"(?:failed before reply: |isError=true .*? error=)(.+)")
_LOG_SECONDS = 1.0
_KEPT_LINES = 200


class OpenClaw(Program):
    title = "OpenClaw"
    command = ("openclaw",)
    # It never asks before a file tool. Told to ask before commands, it refuses any with `cd`, `source` or a loop.
    abilities = Abilities(gate="none", tokens=False)
    install = "Install or update it with `npm install -g openclaw`."
    login = "Run `openclaw models auth login`. If you are logged in, use OpenClaw once, so that it renews the login."

    def needs(self, environment: Mapping[str, str]) -> Needs:
        needs, home = super().needs(environment), openclaw_settings.their_home(environment)
        # Its own installer puts the code next to the credentials, which the sandbox hides.
        return replace(
            needs, readable=(*needs.readable, *installs.existing(home / "bin", home / "lib", home / "tools"))
        )

    async def attempt(self, conversation: Conversation) -> Probe:
        """Without the gateway, which is slow to start."""
        _, variables = await asyncio.to_thread(openclaw_settings.prepare, conversation)
        said = []
        for words in (["--version"], ["config", "validate"]):
            child = await conversation.spawn([*conversation.needs.program, *words], variables)
            said.append((await child.stdout.read()).decode(errors="replace"))
            if await child.wait():
                problem = f"`openclaw {' '.join(words)}` failed: {one_line(said[-1] + child.errors(), 600)}"
                raise ModelError("rejected", problem)
        version = re.search(r"\d[\w.-]+", said[0])
        return Probe(version[0] if version else "")

    @asynccontextmanager
    async def started(self, conversation: Conversation) -> AsyncIterator[Started]:
        port, variables = await asyncio.to_thread(openclaw_settings.prepare, conversation)
        program, log = conversation.needs.program, list[str]()
        gateway = await conversation.spawn(["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", *program, "gateway"], variables)
        reading = asyncio.create_task(_read(gateway, log))
        try:
            deadline = asyncio.get_running_loop().time() + START_SECONDS
            while not await _is_ready(port):
                if reading.done() or asyncio.get_running_loop().time() > deadline:
                    cause = one_line("".join(log)[-600:], 600).rstrip(".") or "it gave no reason"
                    raise ModelError("rejected", f"OpenClaw's gateway did not start: {cause}. Run `openclaw doctor`.")
                await asyncio.sleep(0.2)
            yield Started(await conversation.spawn([*program, "acp", "--no-prefix-cwd"], variables), log)
        finally:
            reading.cancel()

    def tool_name(self, seen: Sighting) -> str:
        return seen.first_title.partition(":")[0]

    async def hidden_failure(self, started: Started, response: Json, last_words: str) -> str | None:
        """A failed model call looks like an empty reply. Only the gateway's log tells."""
        if last_words.strip():
            return None
        await asyncio.sleep(_LOG_SECONDS)
        return next((found[1] for line in reversed(started.log) if (found := _FAILED.search(line))), None)


async def _read(gateway: Child, log: list[str]) -> None:
    async for line in gateway.stdout:
        log[:] = [*log[-_KEPT_LINES:], printable(line.decode(errors="replace"))]


async def _is_ready(port: int) -> bool:
    with suppress(OSError):  # time-outs too
        async with asyncio.timeout(10):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            try:
                writer.write(b"GET /readyz HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")
                return (await reader.readline()).split()[1:2] == [b"200"]
            finally:
                writer.close()
    return False

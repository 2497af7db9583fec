"""Where one session of an outside agent program lives: its world, a folder for its settings, and its processes."""

import asyncio
import os
import shlex
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from workbench.system import pipes
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.running.processes import Process
from workbench.workspace.sandboxing.world import World
from workbench.workspace.site import Site

_LONGEST_LINE = 1 << 26
_KEPT_ERRORS = 4000


@dataclass(frozen=True)
class Piped:
    """Implements `api.agent.Child`."""

    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    process: Process
    written: bytearray

    def errors(self) -> str:
        return self.written.decode(errors="replace").strip()

    async def wait(self) -> int:
        return (await asyncio.shield(self.process.ended)).code


class Berth:
    def __init__(self, site: Site, tree: str | None, readable: Sequence[Path]) -> None:
        """With a `tree`, a throw-away view of it stands in for the workspace."""
        self._site, self._tree, self._readable = site, tree, readable
        self._own = site.layout.scratch / "agents" / uuid.uuid4().hex[:8]
        self.private = self._own / "private"
        self._children: list[Piped] = []
        self._worlds: list[World] = []
        self._pipes = ExitStack()
        self._spawning = asyncio.Lock()

    async def open(self) -> Path:
        """Returns the workspace's path, as the agent sees it."""
        self.private.mkdir(mode=0o700, parents=True)
        return (await self._world(0)).folder

    async def spawn(self, argv: Sequence[str], environment: Mapping[str, str]) -> Piped:
        async with self._spawning:
            child = await self._start(await self._world(len(self._children)))
        # Through the pipe, since anyone on the machine can read a command line, and a variable may hold a key.
        exports = "".join(f"export {shlex.quote(f'{name}={value}')}\n" for name, value in environment.items())
        child.stdin.write(os.fsencode(f"{exports}exec {shlex.join(argv)}") + b"\0")
        return child

    def errors(self) -> str:
        return "\n".join(filter(None, (child.errors() for child in self._children)))

    async def stop(self) -> None:
        await asyncio.gather(*(child.process.stop() for child in self._children))
        self._pipes.close()

    async def discard(self) -> None:
        await self._site.in_order(lambda: remove_tree(self._own))

    async def _start(self, world: World) -> Piped:
        loop, written, stdout = asyncio.get_running_loop(), bytearray(), asyncio.StreamReader(_LONGEST_LINE)

        def keep(chunk: bytes) -> None:
            written[:] = (written + chunk)[-_KEPT_ERRORS:]

        (inlet, given), (outlet, taken) = pipes.for_writing(), pipes.for_reading()
        try:
            reading, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(stdout), outlet)
            self._pipes.callback(reading.close)
            writing, protocol = await loop.connect_write_pipe(
                lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), inlet
            )
            self._pipes.callback(writing.close)
            command = "IFS= read -r -d '' start; eval \"$start\""
            process = self._site.commands.start(world, command, keep, streams=(given, taken))
        finally:
            os.close(given)
            os.close(taken)
        self._children.append(Piped(asyncio.StreamWriter(writing, protocol, None, loop), stdout, process, written))
        return self._children[-1]

    async def _world(self, number: int) -> World:
        """Two overlays cannot share their writes, so each further child has its own."""
        if not self._site.layout.sandbox.overlays:
            number = 0
        if number == len(self._worlds):
            self._worlds.append(await self._site.in_order(lambda: self._make_world(number)))
        return self._worlds[number]

    def _make_world(self, number: int) -> World:
        layout, own = self._site.layout, self._own / str(number)
        own.mkdir()
        if self._tree:
            world = self._site.views.for_agent(own, self._tree)
        else:
            world = layout.executor(own_caches=own if number else None)
        return layout.showing(world, self._readable, self.private, self._own)

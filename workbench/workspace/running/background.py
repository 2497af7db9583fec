"""Processes that outlast the call that started them, such as a development server."""

import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path

from workbench.core.text import one_line, redact
from workbench.workspace.running.commands import Commands
from workbench.workspace.running.output import Log
from workbench.workspace.sandboxing.world import World

MOST_RUNNING = 10
_MOST_ENDED = 10


class Job:
    def __init__(self, name: str, command: str, commands: Commands, world: World, confined: bool) -> None:
        self.name, self.command = name, command
        self.stopped = False
        self._log = Log()
        self._positions: dict[str, int] = {}
        self._news = asyncio.Event()
        self.process = commands.start(world, command, self._add, linger=True, confined=confined)
        self.process.ended.add_done_callback(lambda _: self._news.set())

    @property
    def running(self) -> bool:
        return not self.process.ended.done()

    @property
    def state(self) -> str:
        if self.running:
            return "is running"
        return "was stopped" if self.stopped else f"ended with exit code {self.process.ended.result().code}"

    def line(self, secrets: Sequence[str]) -> str:
        return f"{self.name} {self.state}: {one_line(redact(self.command, secrets))}"

    async def wait_for_news(self, reader: str, seconds: float) -> None:
        if self.running and self._positions.get(reader, 0) == self._log.end:
            self._news.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), seconds)

    def read(self, reader: str, secrets: Sequence[str]) -> str:
        """What this reader has not seen yet."""
        text, self._positions[reader] = self._log.since(self._positions.get(reader, 0), secrets, final=not self.running)
        return text

    async def stop(self) -> None:
        self.stopped |= self.running
        await self.process.stop()

    def _add(self, chunk: bytes) -> None:
        self._log.add(chunk)
        self._news.set()


class Background:
    """Each process leaves a folder, so that a later worker knows its id and never gives it out again."""

    def __init__(self, commands: Commands, folder: Path) -> None:
        self._commands, self._folder = commands, folder
        self.jobs: dict[str, Job] = {}

    def running(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.running]

    def reserve(self) -> Path:
        """Blocks. The folder's name is the id."""
        self._folder.mkdir(exist_ok=True)
        folder = self._folder / f"p{len(list(self._folder.iterdir())) + 1}"
        folder.mkdir()
        return folder

    def start(self, name: str, command: str, world: World, *, confined: bool) -> Job:
        for old in [job for job in self.jobs.values() if not job.running][:-_MOST_ENDED]:
            del self.jobs[old.name]
        self.jobs[name] = Job(name, command, self._commands, world, confined)
        return self.jobs[name]

    def once_ran(self, name: str) -> bool:
        return name.isalnum() and len(name) < 20 and (self._folder / name).is_dir()

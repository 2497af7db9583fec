"""Runs a run's commands, each in the world of its role."""

import asyncio
import os
import subprocess
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.api.workplace import WorkplaceError
from workbench.core.text import SHORTEST_SECRET, one_line
from workbench.system import children
from workbench.system.shell import HOW_TO_GET_BASH, basic_environment, find_bash
from workbench.workspace.running.orphans import run_mark
from workbench.workspace.running.output import Capture
from workbench.workspace.running.processes import Launch, Process, shell_script
from workbench.workspace.running.starting import Starter
from workbench.workspace.sandboxing import bubblewrap
from workbench.workspace.sandboxing.sandbox import Sandbox
from workbench.workspace.sandboxing.world import World

Secrets = Callable[[], Sequence[str]]


@dataclass(frozen=True)
class Finished:
    code: int | None  # None: it timed out
    output: str
    seconds: float
    left_behind: int = 0


class Commands:
    def __init__(self, sandbox: Sandbox, scratch: Path, network: bool, secrets: Secrets) -> None:
        self._sandbox, self._network, self._secrets = sandbox, network, secrets
        self._starter = Starter(run_mark(scratch))
        self._namespaces: tuple[int, ...] = ()
        self._running: set[Process] = set()
        self._closed = False
        bash = find_bash()
        if not bash:
            raise WorkplaceError(f"Commands need bash, which is not installed. {HOW_TO_GET_BASH}")
        self._bash = os.path.realpath(bash)

    async def share_loopback(self, world: World) -> bool:
        """With no network, lets the run's commands still reach each other's servers, where the machine allows."""
        self._namespaces = await asyncio.to_thread(bubblewrap.open_network, self._sandbox)
        if self._namespaces and (await self._attempt(world, ":", 20, True))[0].code != 0:
            self._leave_network()
        return bool(self._namespaces)

    def start(
        self,
        world: World,
        command: str,
        sink: Callable[[bytes], None],
        *,
        linger: bool = False,
        confined: bool = True,
        streams: tuple[int, int] | None = None,
    ) -> Process:
        """A call that a person lets out of the sandbox passes `confined=False`, with `Layout.outside`."""
        keys = [secret for secret in self._secrets() if len(secret) >= SHORTEST_SECRET]
        environment = {name: value for name, value in world.environment.items() if not any(k in value for k in keys)}
        shell = [self._bash, "-c", shell_script(command), "bash"]
        if confined and self._sandbox.level == "sandbox":
            argv = bubblewrap.arguments(self._sandbox, world, environment)
            argv += [] if self._network or self._namespaces else ["--unshare-net"]
            launch = Launch([*argv, *shell], "/", {}, confined=True, namespaces=self._namespaces, streams=streams)
        else:
            launch = Launch(shell, str(world.folder), environment, streams=streams)
        process = self._starter.start(launch, command, sink, linger=linger)
        self._running.add(process)
        process.ended.add_done_callback(lambda _: self._running.discard(process))
        return process

    async def run(
        self, world: Callable[[], Awaitable[World]], command: str, seconds: float, *, confined: bool = True
    ) -> Finished:
        # A second try, on a new look at the machine: something to be mounted or hidden may just have vanished.
        for _ in range(2):
            finished, started = await self._attempt(await world(), command, seconds, confined)
            if started or finished.code is None:
                if not self._closed:
                    self._starter.prepare(self._namespaces)
                return finished
        raise WorkplaceError(f"Commands cannot start: {one_line(finished.output, 300) or 'the shell ended at once'}")

    def parses(self, command: str) -> bool:
        """Blocks. Runs nothing."""
        argv = [self._bash, "-n", "-O", "extglob"]
        text, variables = command.encode(errors="replace"), basic_environment()
        return not subprocess.run(argv, input=text, env=variables, capture_output=True, **children.unseen()).returncode

    async def close(self) -> None:
        self._closed = True
        await asyncio.gather(*(process.stop() for process in tuple(self._running)))
        self._leave_network()

    async def _attempt(self, world: World, command: str, seconds: float, confined: bool) -> tuple[Finished, bool]:
        capture, began = Capture(), time.monotonic()
        process = self.start(world, command, capture.add, confined=confined)
        try:
            in_time = await process.wait(seconds)
        finally:
            ending = await process.stop()
        elapsed = time.monotonic() - began
        output = await asyncio.to_thread(capture.text, self._secrets())
        return Finished(ending.code if in_time else None, output, elapsed, ending.left_behind), ending.started

    def _leave_network(self) -> None:
        self._starter.close()
        for namespace in self._namespaces:
            os.close(namespace)
        self._namespaces = ()

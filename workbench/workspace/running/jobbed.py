"""Commands on Windows. Each is in a job object, so it needs no keeper: the system ends it if the worker dies."""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Sequence

from workbench.system import children, jobs, pipes
from workbench.workspace.running.orphans import MARK
from workbench.workspace.running.processes import Ending, Launch, Process

assert sys.platform == "win32"

_PATIENCE = 0.25  # for children to finish by themselves
_DYING_SECONDS = 3.0  # until they have gone, their files cannot be removed
_QUICKEST_POLL, _SLOWEST_POLL = 0.005, 0.1


def kept_server(argv: Sequence[str]) -> list[str]:
    """MCP's SDK puts it in a job."""
    return list(argv)


class Starter:
    def __init__(self, mark: str) -> None:
        self._mark = mark

    def start(self, launch: Launch, command: str, sink: Callable[[bytes], None], *, linger: bool) -> Process:
        return _Jobbed(self._mark + uuid.uuid4().hex, launch, command, sink, linger)

    def prepare(self, namespaces: tuple[int, ...]) -> None:
        """There is nothing to start ahead."""

    def close(self) -> None:
        pass


class _Jobbed(Process):
    def __init__(self, mark: str, launch: Launch, command: str, sink: Callable[[bytes], None], linger: bool) -> None:
        self._linger, self._stopping, self._talks = linger, False, bool(launch.streams)
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            self._input = ours.enter_context(tempfile.TemporaryFile())
            self._input.write(command.encode(errors="replace") + b"\0")
            self._input.seek(0)
            outlet, inlet = pipes.roomy()
            ours.enter_context(contextlib.closing(pipes.Tap(sink, outlet)))
            theirs.callback(os.close, inlet)
            # bash inherits only the three standard streams. If it talks on them, the command is an argument.
            given, taken = launch.streams or (self._input.fileno(), inlet)
            self._shell = subprocess.Popen(
                [launch.argv[0], "-c", command] if self._talks else launch.argv,
                stdin=given,
                stdout=taken,
                stderr=inlet,
                env={**launch.environment, MARK: mark},
                cwd=launch.folder,
                **children.heading_a_family(),
            )
            self._job = jobs.Job(self._shell.pid)
            self._files = ours.pop_all()
        super().__init__(mark)

    def _order_to_stop(self) -> None:
        """At once: Windows has no signal that would let a program tidy up."""
        self._stopping = True
        self._job.kill()

    async def _watch(self) -> Ending:
        with self._files:
            left = 0
            try:
                await _until(lambda: self._shell.poll() is not None)
                if not await _until(self._is_over, None if self._linger else _PATIENCE):
                    left = len(self._job.members())
            finally:
                self._job.kill()
            await _until(lambda: not self._job.members(), _DYING_SECONDS)
            # The shell shares this file's position with us, so it shows whether the command was ever read.
            started = self._talks or os.lseek(self._input.fileno(), 0, os.SEEK_CUR) > 0
            return Ending(self._shell.returncode, started, left)

    def _is_over(self) -> bool:
        return self._stopping or not self._job.members()


async def _until(condition: Callable[[], bool], seconds: float | None = None) -> bool:
    began = time.monotonic()
    while not condition():
        waited = time.monotonic() - began
        if seconds is not None and waited > seconds:
            return False
        await asyncio.sleep(min(_QUICKEST_POLL + waited / 20, _SLOWEST_POLL))
    return True

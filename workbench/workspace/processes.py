"""One running command and all its descendants, as the worker's event loop sees them."""

import asyncio
import contextlib
import marshal
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from workbench.system import itself
from workbench.workspace.orphans import MARK, end_marked

KEEPER = "workbench.workspace.keeper"
_CHUNK = 1 << 16
_LONGEST_ARGUMENT = 100_000  # Linux takes 128 KiB
_STOP_SECONDS = 0.7

# The command arrives on standard input. So it may have any length, and `pgrep -f` finds no wrapper that names it.
SHELL_SCRIPT = (
    "IFS= read -r -d '' __command; exec </dev/null; "
    f'if (LC_ALL=C; ((${{#__command}} < {_LONGEST_ARGUMENT}))); then exec -a bash "$BASH" -c "$__command"; fi; '
    'eval "$__command"'
)


@dataclass(frozen=True)
class Launch:
    """How to start a shell that runs SHELL_SCRIPT."""

    argv: Sequence[str]
    folder: str
    environment: Mapping[str, str]
    confined: bool = False
    namespaces: Sequence[int] = ()  # open namespaces to join first
    inherited: Sequence[int] = ()  # open files that the command gets, under the same numbers


@dataclass(frozen=True)
class Ending:
    code: int
    started: bool  # False: the sandbox or the shell failed first, and the output says why
    left_behind: int = 0  # processes that outlived the command, and were ended


class Keeper:
    """The process that will be a command's parent. It can be started ahead, and waits for its orders."""

    def __init__(self, mark: str, passed: Sequence[int]) -> None:
        self.mark, self.passed = mark, tuple(passed)
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            self.input = ours.enter_context(_nameless())
            self.orders = ours.enter_context(_nameless())
            self.output, inlet = os.pipe()
            ours.callback(os.close, self.output)
            theirs.callback(os.close, inlet)
            self.line, far_end = socket.socketpair()
            ours.enter_context(self.line)
            theirs.enter_context(far_end)
            self.process = subprocess.Popen(
                itself.bare_command(KEEPER, str(far_end.fileno()), str(self.orders.fileno())),
                stdin=self.input,
                stdout=inlet,
                stderr=inlet,
                pass_fds=(far_end.fileno(), self.orders.fileno(), *passed),
                env={MARK: mark} | {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
                cwd="/",
                start_new_session=True,
            )
            self.files = ours.pop_all()

    def order(self, launch: Launch, command: str, *, linger: bool) -> None:
        orders = {
            "argv": list(launch.argv),
            "folder": launch.folder,
            "environment": {**launch.environment, MARK: self.mark},
            "confined": launch.confined,
            "namespaces": list(launch.namespaces),
            "linger": linger,
        }
        try:
            for file, content in (
                (self.input, command.encode(errors="replace") + b"\0"),
                (self.orders, marshal.dumps(orders)),
            ):
                file.write(content)
                file.seek(0)
        except BaseException:
            self.dismiss()
            raise
        with contextlib.suppress(OSError):  # it was killed meanwhile, which its missing answer tells
            self.line.send(b"!")

    def dismiss(self) -> None:
        """Only for one that has no orders."""
        self.process.kill()
        self.process.wait()
        self.files.close()


class Process:
    """Starts at once. With `linger`, it lasts until its last descendant ends, not only the command."""

    def __init__(
        self, keeper: Keeper, launch: Launch, command: str, sink: Callable[[bytes], None], *, linger: bool = False
    ) -> None:
        keeper.order(launch, command, linger=linger)
        self._keeper, self._sink, self._mark = keeper, sink, keeper.mark
        self._line, self._output = keeper.line, keeper.output
        self._loop = asyncio.get_running_loop()
        self._line.setblocking(False)
        os.set_blocking(self._output, False)
        self._loop.add_reader(self._output, self._read)
        self.ended = self._loop.create_task(self._watch())

    async def wait(self, seconds: float | None) -> Ending | None:
        """None when it still runs after that long."""
        await asyncio.wait([self.ended], timeout=seconds)
        return self.ended.result() if self.ended.done() else None

    async def stop(self) -> Ending:
        with contextlib.suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
        if await self.wait(_STOP_SECONDS) is None:
            await asyncio.to_thread(end_marked, self._mark)
        return await asyncio.shield(self.ended)

    def _read(self) -> bool:
        """One chunk at a time, so that a flood leaves the loop its turns."""
        try:
            chunk = os.read(self._output, _CHUNK)
        except BlockingIOError:
            return False
        if chunk:
            self._sink(chunk)
        else:
            self._loop.remove_reader(self._output)
        return bool(chunk)

    async def _watch(self) -> Ending:
        with self._keeper.files:
            try:
                answer = []
                with contextlib.suppress(ConnectionError):  # it died before it read its orders
                    answer = (await self._loop.sock_recv(self._line, 64)).split()
                if not answer:  # the keeper itself was killed
                    await asyncio.to_thread(end_marked, self._mark)
                await asyncio.to_thread(self._keeper.process.wait)
                # What is in the pipe, without waiting for its end: a process that we cannot end may hold it.
                for _ in range(32):
                    if not self._read():
                        break
            finally:
                self._loop.remove_reader(self._output)
            code, left_behind = map(int, answer) if answer else (137, 0)
            # The shell shares this file's position with us, so it shows whether the command was ever read.
            return Ending(code, os.lseek(self._keeper.input.fileno(), 0, os.SEEK_CUR) > 0, left_behind)


def _nameless() -> BinaryIO:
    return open(os.memfd_create("command"), "w+b") if sys.platform == "linux" else tempfile.TemporaryFile()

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
from pathlib import Path

from workbench.workspace.orphans import MARK, end_marked

_KEEPER = str(Path(__file__).with_name("keeper.py"))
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


class Process:
    """Starts at once. With `linger`, it lasts until its last descendant ends, not only the command."""

    def __init__(
        self, launch: Launch, command: str, sink: Callable[[bytes], None], mark: str, *, linger: bool = False
    ) -> None:
        self._sink, self._mark = sink, mark
        self._loop = asyncio.get_running_loop()
        orders = {
            "argv": list(launch.argv),
            "folder": launch.folder,
            "environment": {**launch.environment, MARK: mark},
            "confined": launch.confined,
            "namespaces": list(launch.namespaces),
            "linger": linger,
        }
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as theirs:
            self._input = _holding(command.encode(errors="replace") + b"\0")
            ours.callback(os.close, self._input)
            orders_file = _holding(marshal.dumps(orders))
            theirs.callback(os.close, orders_file)
            self._output, inlet = os.pipe()
            ours.callback(os.close, self._output)
            theirs.callback(os.close, inlet)
            self._line, far_end = socket.socketpair()
            ours.enter_context(self._line)
            theirs.enter_context(far_end)
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", _KEEPER, str(far_end.fileno()), str(orders_file)],
                stdin=self._input,
                stdout=inlet,
                stderr=inlet,
                pass_fds=(far_end.fileno(), orders_file, *launch.namespaces, *launch.inherited),
                env={MARK: mark} | {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
                cwd="/",
                start_new_session=True,
            )
            self._open = ours.pop_all()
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
        with self._open:
            try:
                answer = (await self._loop.sock_recv(self._line, 64)).split()
                if not answer:  # the keeper itself was killed
                    await asyncio.to_thread(end_marked, self._mark)
                await asyncio.to_thread(self._keeper.wait)
                # What is in the pipe, without waiting for its end: a process that we cannot end may hold it.
                for _ in range(32):
                    if not self._read():
                        break
            finally:
                self._loop.remove_reader(self._output)
            code, left_behind = map(int, answer) if answer else (137, 0)
            # The shell shares this file's position with us, so it shows whether the command was ever read.
            return Ending(code, os.lseek(self._input, 0, os.SEEK_CUR) > 0, left_behind)


def _holding(content: bytes) -> int:
    """An open file with no name, at its start."""
    with open(os.memfd_create("command"), "w+b") if sys.platform == "linux" else tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        return os.dup(file.fileno())

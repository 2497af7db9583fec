"""Commands on Linux and macOS. Each is the child of a keeper, which ends its descendants."""

import asyncio
import contextlib
import marshal
import os
import socket
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Sequence
from typing import IO

from workbench.system import itself
from workbench.system.pipes import Tap
from workbench.workspace.running import keeper
from workbench.workspace.running.orphans import MARK, end_marked
from workbench.workspace.running.processes import Ending, Launch, Process

assert sys.platform != "win32"


def kept_server(argv: Sequence[str]) -> list[str]:
    """Starts a server that talks on its standard streams, so that neither it nor its children outlive this process."""
    return itself.bare_command(keeper.__name__, keeper.SERVE, *argv)


class Starter:
    def __init__(self, mark: str) -> None:
        self._mark = mark
        self._spare: _Keeper | None = None

    def start(self, launch: Launch, command: str, sink: Callable[[bytes], None], *, linger: bool) -> Process:
        if launch.streams:
            given, taken = launch.streams
            command = f"exec <&{given} >&{taken} {given}<&- {taken}>&-; {command}"
        chosen = self._keeper((*launch.namespaces, *(launch.streams or ())))
        chosen.order(launch, command, linger=linger)
        return _Kept(chosen, sink)

    def prepare(self, namespaces: tuple[int, ...]) -> None:
        """Python takes longer to start than the sandbox, so the next keeper starts while the model thinks."""
        with contextlib.suppress(OSError):
            self._spare = self._keeper(namespaces)

    def close(self) -> None:
        if self._spare:
            self._spare.dismiss()
        self._spare = None

    def _keeper(self, passed: tuple[int, ...]) -> "_Keeper":
        spare = self._spare
        if spare and spare.passed == passed and spare.process.poll() is None:
            self._spare = None
            return spare
        self.close()
        return _Keeper(self._mark + uuid.uuid4().hex, passed)


class _Keeper:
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
                itself.bare_command(keeper.__name__, str(far_end.fileno()), str(self.orders.fileno())),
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


class _Kept(Process):
    def __init__(self, chosen: _Keeper, sink: Callable[[bytes], None]) -> None:
        self._keeper, self._line = chosen, chosen.line
        self._line.setblocking(False)
        self._tap = Tap(sink, os.dup(chosen.output))
        super().__init__(chosen.mark)

    def _order_to_stop(self) -> None:
        with contextlib.suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)

    async def _watch(self) -> Ending:
        with self._keeper.files, contextlib.closing(self._tap):
            answer = []
            with contextlib.suppress(ConnectionError):  # it died before it read its orders
                answer = (await asyncio.get_running_loop().sock_recv(self._line, 64)).split()
            if not answer or not keeper.ADOPTS_ORPHANS:  # it was killed, or knows only the process group
                await asyncio.to_thread(end_marked, self._mark)
            await asyncio.to_thread(self._keeper.process.wait)
            code, left_behind = map(int, answer) if answer else (137, 0)
            # The shell shares this file's position with us, so it shows whether the command was ever read.
            return Ending(code, os.lseek(self._keeper.input.fileno(), 0, os.SEEK_CUR) > 0, left_behind)


def _nameless() -> IO[bytes]:
    if sys.platform == "linux":
        return open(os.memfd_create("command"), "w+b")
    return tempfile.TemporaryFile()

"""Pipes to other processes, used without blocking. Windows cannot wait for a plain one, so there it is polled."""

import asyncio
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress

_CHUNK = 1 << 16
_QUICKEST_POLL, _SLOWEST_POLL = 0.002, 0.1

if sys.platform == "win32":
    import _winapi
    import msvcrt
    from asyncio import windows_utils

    import pywintypes
    import win32pipe

    def read_now(pipe: int) -> bytes | None:
        try:
            waiting = win32pipe.PeekNamedPipe(msvcrt.get_osfhandle(pipe), 0)[1]
        except pywintypes.error:
            return b""
        return os.read(pipe, min(waiting, _CHUNK)) if waiting else None

    def never_block_writes(pipe: int) -> None:
        with suppress(pywintypes.error):  # its reader has gone
            win32pipe.SetNamedPipeHandleState(msvcrt.get_osfhandle(pipe), win32pipe.PIPE_NOWAIT, None, None)

    def stirs_within(pipe: int, seconds: float) -> bool:
        time.sleep(seconds)
        return read_now(pipe) is not None

    def for_reading() -> tuple[object, int]:
        ours, theirs = windows_utils.pipe(overlapped=(True, False))
        return windows_utils.PipeHandle(ours), msvcrt.open_osfhandle(theirs, 0)

    def for_writing() -> tuple[object, int]:
        theirs, ours = windows_utils.pipe(overlapped=(False, True), duplex=True)  # the loop reads, to see it close
        return windows_utils.PipeHandle(ours), msvcrt.open_osfhandle(theirs, os.O_RDONLY)

    def roomy() -> tuple[int, int]:
        outlet, inlet = _winapi.CreatePipe(None, 16 * _CHUNK)  # so that the writer seldom waits for a poll
        return msvcrt.open_osfhandle(outlet, 0), msvcrt.open_osfhandle(inlet, 0)

    class Tap:
        def __init__(self, sink: Callable[[bytes], None], outlet: int) -> None:
            self._sink, self._outlet = sink, outlet
            self._reading = asyncio.create_task(self._read())

        async def _read(self) -> None:
            pause = _QUICKEST_POLL
            while (chunk := read_now(self._outlet)) != b"":
                if chunk:
                    self._sink(chunk)
                pause = _QUICKEST_POLL if chunk else min(2 * pause, _SLOWEST_POLL)
                await asyncio.sleep(0 if chunk else pause)

        def close(self) -> None:
            self._reading.cancel()
            _drain(self._outlet, self._sink)

else:
    import select

    def read_now(pipe: int) -> bytes | None:
        """None: nothing is there yet. Empty: nothing more will come."""
        os.set_blocking(pipe, False)
        try:
            return os.read(pipe, _CHUNK)
        except BlockingIOError:
            return None

    def never_block_writes(pipe: int) -> None:
        os.set_blocking(pipe, False)

    def stirs_within(pipe: int, seconds: float) -> bool:
        """Whether it is written to, or closed."""
        return bool(select.select([pipe], [], [], seconds)[0])

    def for_reading() -> tuple[object, int]:
        """Our end, for the loop's `connect_read_pipe`, and the child's."""
        ours, theirs = os.pipe()
        return os.fdopen(ours, "rb", 0), theirs

    def for_writing() -> tuple[object, int]:
        """Our end, for the loop's `connect_write_pipe`, and the child's."""
        theirs, ours = os.pipe()
        return os.fdopen(ours, "wb", 0), theirs

    roomy = os.pipe

    class Tap:
        """The running loop gives `sink` what comes out of a pipe. Closing it closes `outlet`."""

        def __init__(self, sink: Callable[[bytes], None], outlet: int) -> None:
            self._sink, self._outlet, self._loop = sink, outlet, asyncio.get_running_loop()
            self._loop.add_reader(self._outlet, self._read)

        def _read(self) -> None:
            """One chunk at a time, so that a flood leaves the loop its turns."""
            if chunk := read_now(self._outlet):
                self._sink(chunk)
            elif chunk is not None:
                self._loop.remove_reader(self._outlet)

        def close(self) -> None:
            self._loop.remove_reader(self._outlet)
            _drain(self._outlet, self._sink)


def _drain(pipe: int, sink: Callable[[bytes], None]) -> None:
    """Takes what is in it, without waiting for its end: a process that we cannot end may hold it. Then closes it."""
    try:
        for _ in range(32):
            if not (chunk := read_now(pipe)):
                break
            sink(chunk)
    finally:
        os.close(pipe)

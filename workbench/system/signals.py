"""Asking one of our processes to stop in its own time, and hearing that.

Windows cannot send SIGTERM. There a process waits for an event that bears its id, and raises the signal itself.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache

STOPS = (signal.SIGTERM, signal.SIGINT)

if sys.platform == "win32":
    HANG_UP = signal.SIGBREAK

    def ask_to_stop(pid: int) -> None:
        import psutil
        import pywintypes
        import win32event

        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            for each in (process, *process.children()):  # a virtual environment's python.exe only starts the real one
                with suppress(pywintypes.error):
                    win32event.SetEvent(win32event.OpenEvent(win32event.EVENT_MODIFY_STATE, False, _event(each.pid)))
                    return
            process.kill()  # as the signal ends a process that does not listen yet

    @cache
    def listen() -> None:
        import win32event

        event = win32event.CreateEvent(None, False, False, _event(os.getpid()))  # only this account may set it

        def relay() -> None:
            while win32event.WaitForSingleObject(event, win32event.INFINITE) == win32event.WAIT_OBJECT_0:
                signal.raise_signal(signal.SIGTERM)

        threading.Thread(target=relay, name="stop", daemon=True).start()

    def _event(pid: int) -> str:
        return rf"Global\horizon-workbench-stop-{pid}"  # also for a terminal in another session, as over SSH

else:
    HANG_UP = signal.SIGHUP

    def ask_to_stop(pid: int) -> None:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)

    def listen() -> None:
        """From now on, `ask_to_stop` reaches this process's handler of SIGTERM."""


def on_stop(stop: Callable[[], object], numbers: tuple[int, ...] = STOPS) -> None:
    """Has the running loop call `stop`, in place of what it was to call before."""
    import asyncio

    loop = asyncio.get_running_loop()
    for number in numbers:
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stop))
        else:
            loop.add_signal_handler(number, stop)
    listen()

"""Work that must not hold up painting."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

from PySide6.QtCore import QObject

from workbench.core.errors import WorkbenchError

P = ParamSpec("P")
T = TypeVar("T")
MENDABLE = (WorkbenchError, OSError)  # their messages are for the person
_THREAD_NAME = "window-call"


async def in_thread(call: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """On a thread of its own, so that a command that waits for a worker delays neither other calls nor the exit.

    Pass the arguments here: mypy would not notice that a `partial` lacks one.
    """
    future: Future[T] = Future()

    def perform() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=perform, name=_THREAD_NAME, daemon=True).start()
    return await asyncio.wrap_future(future)


def finish_threads(seconds: float) -> None:
    """Lets a run that is just being started, or a command that is just being sent, get there."""
    deadline = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join(max(0.0, deadline - time.monotonic()))


class Tasks:
    """Coroutines that end with their owner."""

    def __init__(self, owner: QObject) -> None:
        self._running: set[asyncio.Task[None]] = set()
        owner.destroyed.connect(lambda: self.cancel())

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._finished)

    def replace(self, work: Coroutine[Any, Any, None]) -> None:
        """For a question to which only the latest answer matters."""
        self.cancel()
        self.spawn(work)

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            task.get_loop().call_exception_handler({"message": "A task of the window failed", "exception": error})


class Reload:
    """Runs `load` once at a time, and once more if it was asked for meanwhile."""

    def __init__(self, owner: QObject, load: Callable[[], Coroutine[Any, Any, None]]) -> None:
        self._tasks, self._load = Tasks(owner), load
        self._wanted: asyncio.Event | None = None

    def request(self) -> None:
        if self._wanted is None:
            self._wanted = asyncio.Event()
            self._tasks.spawn(self._serve(self._wanted))
        self._wanted.set()

    def cancel(self) -> None:
        self._tasks.cancel()
        self._wanted = None

    async def _serve(self, wanted: asyncio.Event) -> None:
        try:
            while wanted.is_set():
                wanted.clear()
                await self._load()
        finally:
            if self._wanted is wanted:
                self._wanted = None

"""Diffs, images and stored outputs, fetched off the window's thread."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.ui.tasks import MENDABLE

T = TypeVar("T")
_MOST = 160  # more than fit on any screen


@dataclass(frozen=True)
class Trouble:
    why: str


class Loader(QObject):
    """The thread touches no QObject: a timer looks for its results."""

    loaded = Signal(int)  # the seq of the row that asked

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1, "transcript")
        self._jobs: OrderedDict[Hashable, Future[Any]] = OrderedDict()
        self._awaited: dict[tuple[int, Hashable], Future[Any]] = {}
        self._timer = QTimer(self, interval=8)
        self._timer.timeout.connect(self._collect)

    @property
    def busy(self) -> bool:
        return bool(self._awaited)

    def get(self, seq: int, name: Hashable, load: Callable[[], T]) -> T | Trouble | None:
        """None until it is there; `loaded` then says so."""
        if name not in self._jobs:
            self._jobs[name] = self._pool.submit(_guarded, load)
            if len(self._jobs) > _MOST:
                self._jobs.popitem(last=False)[1].cancel()
        self._jobs.move_to_end(name)
        if (job := self._jobs[name]).done():
            return cast("T | Trouble", job.result())
        self._awaited[seq, name] = job
        if not self._timer.isActive():
            self._timer.start()
        return None

    def clear(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        self._jobs.clear()
        self._awaited.clear()

    def _collect(self) -> None:
        for key in [key for key, job in self._awaited.items() if job.done()]:
            del self._awaited[key]
            self.loaded.emit(key[0])
        if not self._awaited:
            self._timer.stop()


def _guarded(load: Callable[[], T]) -> T | Trouble:
    try:
        return load()
    except (*MENDABLE, ValueError) as error:
        return Trouble(str(error))

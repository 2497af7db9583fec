"""Python collects cycles on whichever thread is running, and a QObject with a timer crashes if it dies on another.

A full collection also takes a tenth of a second. So what survives a small one is set aside, and is looked at again only
now and then, while the person is in another program.
"""

import gc
import sys
import time

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

_BURST = 8000  # so many new objects at once are an import, a listing or a state, and will live on
_SWEEP_SECONDS, _LONGEST_UNSWEPT = 300, 3600
_TURN_SECONDS = 0.0005  # the window waits this long for a busy thread each time that Qt calls it; Python's own is 5 ms


def collect_on_this_thread(owner: QObject) -> None:
    """For as long as `owner` lives. Only an application, which has its process to itself, sets anything aside."""
    timer = QTimer(owner, interval=250)
    timer.timeout.connect(Generations() if isinstance(owner, QGuiApplication) else _collect)
    timer.destroyed.connect(lambda: gc.enable())
    timer.start()
    gc.disable()


class Generations:
    def __init__(self) -> None:
        self._unswept_since: float | None = None
        sys.setswitchinterval(_TURN_SECONDS)
        gc.freeze()

    def __call__(self) -> None:
        young = gc.get_count()[0]
        if young > gc.get_threshold()[0]:
            if young <= _BURST:
                gc.collect(0)
            self._set_aside()
        if self._unswept_since is not None:
            attended = QGuiApplication.applicationState() == Qt.ApplicationState.ApplicationActive
            if time.monotonic() - self._unswept_since > (_LONGEST_UNSWEPT if attended else _SWEEP_SECONDS):
                self._sweep()

    def _set_aside(self) -> None:
        gc.freeze()
        self._unswept_since = self._unswept_since or time.monotonic()

    def _sweep(self) -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()
        self._unswept_since = None


def _collect() -> None:
    due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)

"""Python collects cycles on whichever thread is running, and a QObject with a timer crashes if it dies on another."""

import gc

from PySide6.QtCore import QObject, QTimer


def collect_on_this_thread(owner: QObject) -> None:
    """For as long as `owner` lives."""
    timer = QTimer(owner, interval=250)
    timer.timeout.connect(_collect)
    timer.destroyed.connect(lambda: gc.enable())
    timer.start()
    gc.disable()


def _collect() -> None:
    due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)

"""Opens the window, and returns when it is closed. The frame is painted before the client is imported."""

import gc
import os
import socket
import sys
import time

from PySide6.QtCore import QEventLoop, QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from workbench.system.itself import APP_ID
from workbench.ui import no_window
from workbench.ui.file_opening import FileOpeningApplication
from workbench.ui.window import NAME, MainWindow

_PAINT_SECONDS = 0.5  # a window that opens minimised is never painted
_UNSEEN = ("offscreen", "minimal")  # nobody could close a dialog there


def open_window(run_id: str | None = None, *, demo: bool = False, listener: socket.socket | None = None) -> int:
    gc.disable()  # a launch makes much and drops little; `collector` takes over
    app = QApplication.instance() or _application()
    assert isinstance(app, QApplication)
    app.setApplicationName(NAME)
    app.setDesktopFileName(APP_ID)
    app.setQuitOnLastWindowClosed(False)  # tasks must end while the loop still runs
    window = MainWindow()
    window.stage.expect(run=bool(run_id or (window.last_run and not demo)))
    window.show()
    deadline = time.monotonic() + _PAINT_SECONDS
    while not window.painted and time.monotonic() < deadline:
        app.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)  # keys and clicks keep until it is ready
        time.sleep(0 if window.painted else 0.001)
    if window.isVisible():
        try:
            from workbench.ui.living import live

            live(app, window, run_id, demo, listener)
        except Exception as error:
            if window.isVisible() and app.platformName() not in _UNSEEN:
                from workbench.ui.crashes.dialog import show_last_words

                show_last_words(error, window)
            raise
    return 0


def _application() -> QApplication:
    previous = qInstallMessageHandler(_tell)
    try:
        return (FileOpeningApplication if sys.platform == "darwin" else QApplication)(sys.argv[:1])
    finally:
        qInstallMessageHandler(previous)


def _tell(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
    fatal = kind == QtMsgType.QtFatalMsg
    print(f"workbench: {no_window.no_platform()}" if fatal else message, file=sys.stderr, flush=True)
    if fatal:
        os._exit(2)  # Qt would abort as soon as this returns, and no exception can pass through it

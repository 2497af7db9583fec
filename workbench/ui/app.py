"""Opens the window, and returns when it is closed."""

import asyncio
import os
import signal
import sys
from typing import Any

import qasync
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from workbench.client import Workbench
from workbench.ui.collector import collect_on_this_thread
from workbench.ui.tasks import finish_threads
from workbench.ui.window import NAME, MainWindow
from workbench.workspace.environment import login_environment

_PARTING_SECONDS = 10


def open_window(run_id: str | None = None, *, demo: bool = False) -> int:
    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setApplicationName(NAME)
    app.setQuitOnLastWindowClosed(False)  # tasks must end while the loop still runs
    collect_on_this_thread(app)
    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_show(run_id, demo))
    finish_threads(_PARTING_SECONDS)
    return 0


async def _show(run_id: str | None, demo: bool) -> None:
    window, closed = MainWindow(Workbench()), asyncio.Event()
    window.closed.connect(closed.set)
    _report_errors(window)
    _close_on_signals(window)
    window.show()
    window.hub.start(None if any(map(os.isatty, range(3))) else login_environment)
    window.hub.rouse_service()
    window.begin(run_id, demo=demo)
    await closed.wait()
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


def _report_errors(window: MainWindow) -> None:
    """On a desktop nobody reads standard error."""

    def report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        loop.default_exception_handler(context)
        cause = context.get("exception") or context["message"]
        window.hub.problem.emit(f"The window met an error of its own. No run is affected. {cause!r}")

    asyncio.get_running_loop().set_exception_handler(report)


def _close_on_signals(window: MainWindow) -> None:
    # Python handles a signal when it next runs, which the poll of the runs sees to.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))

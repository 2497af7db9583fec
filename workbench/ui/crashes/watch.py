"""Catches what slots, tasks and threads let fall. On a desktop nobody reads standard error."""

import asyncio
import logging
import sys
import threading
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Signal

from workbench.client.exchanging.redacting import own_secrets
from workbench.core.errors import WorkbenchError
from workbench.diagnostics import faults, logs, reports
from workbench.store.home import Home
from workbench.system.about import version
from workbench.ui.crashes.dialog import CRASH, ERROR, PRESENT, ReportDialog
from workbench.ui.tasks import Tasks, in_thread

if TYPE_CHECKING:
    from workbench.ui.window import MainWindow

MOST_DIALOGS = 3  # in a window's life; a fault in painting would otherwise never let the person go

log = logging.getLogger(__name__)


class Watch(QObject):
    _caught = Signal(object)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._workbench = window, window.hub.workbench
        self._times: Counter[tuple[object, ...]] = Counter()
        self._dialogs, self._showing = 0, False
        self._tasks = Tasks(self)
        self._caught.connect(self._tell, Qt.ConnectionType.QueuedConnection)  # from any thread, and out of any paint

    @contextmanager
    def watching(self) -> Iterator[None]:
        home, loop = self._workbench.home, asyncio.get_running_loop()
        with ExitStack() as stack:
            stack.enter_context(logs.logging_to(home, "window", self._secrets))
            crashes = stack.enter_context(faults.recording(home, "window"))
            hooks = (
                (sys, "excepthook", lambda _kind, error, _trace: self._catch(error)),
                (threading, "excepthook", lambda failure: self._catch(failure.exc_value)),
            )
            for module, name, hook in hooks:
                stack.callback(setattr, module, name, getattr(module, name))
                setattr(module, name, hook)
            stack.callback(loop.set_exception_handler, loop.get_exception_handler())
            loop.set_exception_handler(self._catch_in_loop)
            log.info("Started version %s.", version())
            for trace in crashes:
                log.error("An earlier window crashed: %s", trace.partition("\n")[0])
                self._offer(CRASH, trace)
            yield
            log.info("Closed.")

    def show_present(self) -> None:
        self._tasks.spawn(self._show(PRESENT, ""))

    def _secrets(self) -> list[str]:
        return list(own_secrets(self._workbench.link))

    def _catch_in_loop(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        if error := context.get("exception"):
            self._catch(error)
        else:
            log.warning("%s", context["message"])

    def _catch(self, error: BaseException | None) -> None:
        if not isinstance(error, Exception):
            return
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        self._times[kind := (type(error), *places[-1:])] += 1
        if (times := self._times[kind]) == 1:
            log.error("An error was not handled.", exc_info=error)
        elif str(times).rstrip("0") == "1":
            log.error("A %s has come %d times from one place.", type(error).__name__, times)
        if times == 1 or isinstance(error, WorkbenchError):
            self._caught.emit(error)

    def _tell(self, error: Exception) -> None:
        if isinstance(error, WorkbenchError):  # its message says what to mend
            self._window.hub.problem.emit(str(error))
        elif not self._offer(ERROR, reports.trace_of(error)):
            self._window.hub.problem.emit("The window met another error. Runs go on. See Help › Log and report.")

    def _offer(self, words: tuple[str, str], trace: str) -> bool:
        if self._showing or self._dialogs >= MOST_DIALOGS:
            return False
        self._dialogs, self._showing = self._dialogs + 1, True
        self._tasks.spawn(self._show(words, trace))
        return True

    async def _show(self, words: tuple[str, str], trace: str) -> None:
        home = self._workbench.home

        def write() -> str:
            text = reports.report(home, trace, self._secrets())
            if trace:
                reports.save(home, text)
            return text

        last_crash = "" if trace else await in_thread(_last_crash, home)
        dialog = ReportDialog(words, await in_thread(write), home, self._window, last_crash)
        if trace:
            dialog.finished.connect(self._closed)
        dialog.show()

    def _closed(self) -> None:
        self._showing = False


def _last_crash(home: Home) -> str:
    """Of any of the program's processes."""
    with suppress(OSError):
        for report in reports.saved(home)[-1:]:
            return report.read_text("utf-8", "replace")
    return ""

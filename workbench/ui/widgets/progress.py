"""How far long work has come, and a dialog whose closing calls that work off."""

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from workbench.core.errors import BadInput
from workbench.ui.hub import Hub
from workbench.ui.widgets.form import FormDialog
from workbench.ui.widgets.layout import row
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import Label


class CopyProgress(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._counts, self._called_off = (0, 0), False
        self._bar, self.words = Bar(), Label("", "quiet")
        self._bar.setFixedWidth(140)
        self.setLayout(row(self._bar, self.words))
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show)
        self.hide()

    def begin(self, *, shown: bool) -> None:
        self._counts, self._called_off = (0, 0), False
        self._show()
        self.setVisible(shown)
        self._ticker.start()

    def note(self, done: int, total: int) -> None:
        """On the thread that copies."""
        if self._called_off:
            raise BadInput("The copy was called off, and no run was started.")
        self._counts = done, total

    def call_off(self) -> None:
        self._called_off = True

    def end(self) -> None:
        self._ticker.stop()
        self._show()
        self.hide()

    def _show(self) -> None:
        done, total = self._counts
        self._bar.fill([(done / total, "person")] if total else [])
        self.words.setText(f"Copied {done:,} of {total:,} files" if total else "Counting the files…")


class ShareProgress(CopyProgress):
    """For work whose units would mean nothing to the person."""

    def _show(self) -> None:
        super()._show()
        done, total = self._counts
        self.words.setText(f"{done / total:.0%}" if total else "Reading…")


class ProgressDialog(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, title: str, verb: str, progress: CopyProgress) -> None:
        super().__init__(hub, parent, title, verb)
        self.progress = progress
        self.rejected.connect(progress.call_off)

    def _wait(self, waiting: bool) -> None:
        self.confirm.setEnabled(not waiting)
        if waiting:
            self.progress.begin(shown=True)
        else:
            self.progress.end()
        self.fit()

    def _answered(self, problem: str) -> None:
        if shiboken6.isValid(self) and self.isVisible():  # else it was called off
            super()._answered(problem)

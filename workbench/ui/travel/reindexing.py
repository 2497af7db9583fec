"""Says how far the reading of a long run has come, the one time that an upgrade makes it slow."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QWidget

from workbench.client import Run
from workbench.core.errors import WorkbenchError
from workbench.ui.hub import Hub
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import Label, Prose

_WHY = "Another version of Horizon Workbench wrote this run, so it is read through once. After that it opens at once."


class ReindexingDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Opening the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.bar, self.words = Bar(), Label("", "quiet")
        cancel = Button("Cancel", self.reject)
        cancel.setToolTip("What has been read so far is kept")
        self.setLayout(column(Prose(_WHY), self.bar, row(self.words, None, cancel), gap=12, margins=(18, 16, 18, 14)))
        self.resize(420, self.heightForWidth(420))


class Reindexing(QObject):
    _advanced = Signal(object, int, int)

    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self._hub, self._parent = hub, parent
        self._opening: Run | None = None
        self._dialog: ReindexingDialog | None = None
        self._advanced.connect(self._show)
        hub.opening.connect(self._watch)
        hub.session_changed.connect(self._end)

    def _watch(self, run: Run) -> None:
        self._end()
        self._opening, run.log.refolding = run, partial(self._note, run)

    def _note(self, run: Run, done: int, total: int) -> None:
        """On the thread that reads."""
        if run is not self._opening:
            raise WorkbenchError("Opening the run was cancelled.")
        self._advanced.emit(run, done, total)

    def _show(self, run: Run, done: int, total: int) -> None:
        if run is not self._opening or done == total:
            return
        if self._dialog is None:
            self._dialog = ReindexingDialog(self._parent)
            self._dialog.rejected.connect(self._hub.let_go)
            self._dialog.show()
        self._dialog.bar.fill([(done / total, "person")])
        self._dialog.words.setText(f"{done:,} of {total:,} events")

    def _end(self) -> None:
        if self._opening and self._hub.session and self._hub.session.run is self._opening:
            self._opening.log.refolding = None
        dialog, self._dialog, self._opening = self._dialog, None, None
        if dialog and dialog.isVisible():
            dialog.accept()

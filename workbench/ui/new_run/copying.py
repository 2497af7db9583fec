"""How far the copy of a folder has come."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from workbench.core.errors import BadInput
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

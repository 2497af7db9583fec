"""Narrows a long list of runs by words and by status."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from workbench.ui.roster import Listed
from workbench.ui.widgets.fields import Choice, line
from workbench.ui.widgets.layout import row

WORTHWHILE = 8  # runs; fewer are seen at a glance
_STATUSES: dict[str, Callable[[Listed], bool]] = {
    "All": lambda entry: True,
    "Needs you": lambda entry: entry.waiting,
    "Working": lambda entry: entry.status == "running",
    "Paused": lambda entry: entry.status == "waiting" and entry.run.reason == "paused",
    "Asleep": lambda entry: entry.status == "sleeping",
    "Verified": lambda entry: entry.status == "verified",
    "Claimed": lambda entry: entry.status == "claimed",
    "Failed": lambda entry: entry.status == "failed",
    "Stopped": lambda entry: entry.status == "stopped",
    "Imported": lambda entry: entry.status == "imported",
}


class RunFilter(QWidget):
    changed = Signal()
    left = Signal()  # for the list, by the keyboard

    def __init__(self) -> None:
        super().__init__()
        self.text, self.status = line("Filter"), Choice(_STATUSES)
        self.text.setAccessibleName("Filter the runs")
        self.text.setToolTip("Words of a run's goal, its folder or its id. Esc shows all again.")
        self.status.setAccessibleName("Status of the runs to show")
        self.status.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.status.setMinimumContentsLength(0)
        self.text.textChanged.connect(self.changed)
        self.status.currentIndexChanged.connect(self.changed)
        self.setLayout(row(self.text, self.status, gap=6, margins=(10, 0, 10, 6), grow=self.text))

    @property
    def narrows(self) -> bool:
        return bool(self.text.text().strip() or self.status.currentIndex())

    def apply(self, runs: list[Listed]) -> list[Listed]:
        if self.status.currentIndex():
            runs = list(filter(_STATUSES[self.status.currentText()], runs))
        for word in self.text.text().casefold().split():
            runs = [run for run in runs if word in run.words]
        return runs

    def clear(self) -> None:
        self.text.clear()
        self.status.setCurrentIndex(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.narrows:
            self.clear()
        elif event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.text.hasFocus():
            self.left.emit()
        else:
            event.ignore()

"""The one question that the window asks in a dialog."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.summary import Summary
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.text import Label, Prose

_EFFECT = "Its commands end at once, and the files stay as they are. A follow-up can take it up again later."


class ConfirmStop(QDialog):
    def __init__(self, summary: Summary, stop: Callable[[], None], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Stop the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.keep, self.stop = Button("Cancel", self.reject), Button("Stop the run", self.accept, "danger")
        self.keep.setDefault(True)
        title, goal = Label("Stop this run?", scale=1.2, bold=True), Prose(summary.title, "quiet", most_lines=3)
        buttons = row(None, self.keep, self.stop, margins=(0, 6, 0, 0))
        self.setLayout(column(title, goal, Prose(_EFFECT), buttons, gap=10, margins=(20, 18, 20, 16)))
        self.resize(420, self.heightForWidth(420))
        self.accepted.connect(stop)

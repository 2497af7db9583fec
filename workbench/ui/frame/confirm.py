"""The questions that the window asks in a dialog."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.summary import Summary
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.text import Label, Prose

_STOPPED = "Its commands end at once, and the files stay as they are. A follow-up can take it up again later."
_DELETED = "Its log and its snapshots are removed for good. The files in its folder stay as they are."


class _Confirm(QDialog):
    def __init__(self, verb: str, summary: Summary, effect: str, act: Callable[[], None], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{verb} the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.keep, self.confirm = Button("Cancel", self.reject), Button(f"{verb} the run", self.accept, "danger")
        self.keep.setDefault(True)
        title, goal = Label(f"{verb} this run?", scale=TITLE, bold=True), Prose(summary.title, "quiet", most_lines=3)
        buttons = row(None, self.keep, self.confirm, margins=(0, 6, 0, 0))
        self.setLayout(column(title, goal, Prose(effect), buttons, gap=10, margins=(20, 18, 20, 16)))
        self.resize(420, self.heightForWidth(420))
        self.accepted.connect(act)


class ConfirmStop(_Confirm):
    def __init__(self, summary: Summary, stop: Callable[[], None], parent: QWidget) -> None:
        super().__init__("Stop", summary, _STOPPED, stop, parent)


class ConfirmDelete(_Confirm):
    def __init__(self, summary: Summary, delete: Callable[[], None], parent: QWidget) -> None:
        super().__init__(
            "Delete", summary, "It is working. Stop it first." if summary.going else _DELETED, delete, parent
        )
        self.confirm.setEnabled(not summary.going)

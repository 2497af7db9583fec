"""The constraints in force."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from workbench.core.commands import Constrain
from workbench.ui.hub import Hub
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.form import AskText
from workbench.ui.widgets.layout import column, empty, row
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.text import SMALL, Prose, caption

_EFFECT = "Every later model call carries it, and the closing audit checks that it was kept. It cannot be withdrawn."


class Constraints(QWidget):
    def __init__(self, add: Callable[[], object]) -> None:
        super().__init__()
        self.shown: tuple[str, ...] | None = None
        self.add, self._list = Button("Add a constraint…", add, "link"), column(gap=4)
        self.add.setFont(ui_font(SMALL))
        self.setLayout(column(row(caption("Constraints"), None, self.add), self._list, gap=4, margins=(2, 0, 0, 0)))

    def show_all(self, constraints: tuple[str, ...], editable: bool) -> None:
        self.add.setVisible(editable)
        if constraints == self.shown:
            return
        self.shown = constraints
        empty(self._list)
        for text in constraints:
            self._list.addLayout(beside(Glyph("shield", "person", 14), Prose(text, most_lines=4), gap=6))
        if not constraints:
            self._list.addWidget(Prose("None.", "quiet"))


def ask_for_constraint(hub: Hub, parent: QWidget) -> None:
    if not (session := hub.session):
        return

    def send(text: str) -> None:
        session.run.send(Constrain(text=text))

    caution = "It interrupts the closing audit in progress." if session.state.closing else ""
    AskText(hub, parent, "Add a constraint", "Add", "Constraint", send).ask("", _EFFECT, caution)

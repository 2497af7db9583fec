"""Which two points the Changes tab compares."""

from typing import Literal, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.history import past
from workbench.core.state import State
from workbench.store.log.index import next_mark
from workbench.ui.widgets.fields import Choice, line
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import SMALL, Label

_FIXED = ("Whole run", "Latest change", "Between two events")


class Scope(NamedTuple):
    kind: Literal["run", "step", "range", "round"]
    number: int = 0
    first: str = ""  # as typed
    last: str = ""

    def trees(self, run: Run, state: State) -> past.Trees | None:
        match self.kind:
            case "step":
                step = next_mark(run.log, "files", state.seq + 1, forward=False)
                return past.of_call(run, step) if step else None
            case "range":
                first = past.parse_seq(run, self.first) if self.first else 1
                return past.between(run, first, past.parse_seq(run, self.last) if self.last else state.seq)
            case "round":
                return past.of_round(run, self.number, state.seq) if self.number <= state.round else None
        return (state.first_tree, state.tree) if state.first_tree and state.tree else None

    def if_none(self, state: State) -> str:
        if state.foreign_record:
            return "This run was imported without its files, so its changes are not known."
        if self.kind == "round":
            return "No file changed in this round." if self.number <= state.round else "This round has not begun yet."
        return "No file differs between these events." if self.kind == "range" else "No file has changed."


class ScopePicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choice, self.first, self.last = Choice(_FIXED), line("start"), line("cursor")
        self.choice.setAccessibleName("Changes of")
        for field, name in ((self.first, "From event"), (self.last, "To event")):
            field.setAccessibleName(name)
            field.setToolTip(f"{name}. Or drag over the timeline with Shift held.")
            field.textEdited.connect(self.changed)
        self._range = boxed(row(self.first, Label("to", "quiet", SMALL), self.last, gap=4))
        self.setLayout(column(self.choice, self._range, gap=4))
        self._range.hide()
        self.choice.currentIndexChanged.connect(self._chosen)

    @property
    def scope(self) -> Scope:
        place = self.choice.currentIndex()
        if place >= len(_FIXED):
            return Scope("round", place - len(_FIXED) + 1)
        return (Scope("run"), Scope("step"), Scope("range", 0, self.first.text().strip(), self.last.text().strip()))[
            place
        ]

    def offer_rounds(self, rounds: int) -> None:
        while self.choice.count() > len(_FIXED) + rounds:
            self.choice.removeItem(self.choice.count() - 1)
        self.choice.addItems([f"Round {n}" for n in range(self.choice.count() - len(_FIXED) + 1, rounds + 1)])

    def choose_range(self, first: int, last: int) -> None:
        self.first.setText(str(first))
        self.last.setText(str(last))
        self.choice.setCurrentIndex(len(_FIXED) - 1)
        self.changed.emit()

    def _chosen(self) -> None:
        self._range.setVisible(self.scope.kind == "range")
        self.changed.emit()

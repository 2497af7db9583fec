"""A dialog that sends one command. It stays open until that is applied, so a refusal loses nothing."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import shiboken6
from PySide6.QtCore import Qt, SignalInstance
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button, Kind
from workbench.ui.widgets.fields import Field, WrongField, line
from workbench.ui.widgets.layout import Part, boxed, column, row
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.text import Label, Prose

if TYPE_CHECKING:
    from workbench.ui.hub import Hub

Call = Callable[[], object]


class Caution(QWidget):
    """A consequence that the person should know of. It is hidden while there is none."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.words = Prose(most_lines=8)
        card = boxed(column(beside(Glyph("alert", "attention"), self.words), margins=(10, 8, 10, 8)), "callout")
        card.setProperty("wash", "attention")
        self.setLayout(column(card))
        self.words.say(text)
        if not text:
            self.hide()

    def say(self, text: str) -> None:
        self.words.say(text)
        self.setVisible(bool(text))


class FormDialog(QDialog):
    def __init__(self, hub: "Hub", parent: QWidget, title: str, verb: str, kind: Kind = "primary") -> None:
        super().__init__(parent.window())
        self.hub = hub
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.caution, self.problem = Caution(), Prose("", "bad", most_lines=8)
        self.cancel, self.confirm = Button("Cancel", self.reject), Button(verb, self.submit, kind)
        self._busy = Label("", "quiet")
        (self.cancel if kind == "danger" else self.confirm).setDefault(True)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.submit)

    def arrange(self, *parts: Part, width: int = 470, grow: Part = None) -> None:
        heading = Label(self.windowTitle(), scale=TITLE, bold=True)
        buttons = row(self._busy, None, self.cancel, self.confirm, margins=(0, 6, 0, 0))
        parts = (heading, *parts, self.caution, self.problem, buttons)
        self.setLayout(column(*parts, gap=10, margins=(20, 18, 20, 16), grow=grow))
        self.resize(width, self.heightForWidth(width))

    def follow(self, changed: SignalInstance, caution: Callable[[], str]) -> None:
        """Keeps the caution true while the run goes on."""

        def update() -> None:
            self.caution.say(caution())
            self.fit()

        changed.connect(update)
        self.finished.connect(lambda: changed.disconnect(update))

    def prepare(self) -> Call:
        """Reads the fields, and may raise WrongField. What it returns runs on another thread."""
        raise NotImplementedError

    def settle(self, problem: str) -> None:
        if problem:
            self.problem.say(problem)
        else:
            self.accept()

    def submit(self) -> None:
        if not self.confirm.isEnabled():
            return
        self.problem.say("")
        try:
            call = self.prepare()
        except WrongField as wrong:
            wrong.field.setFocus()
            self.fit()
            return
        self._wait(True)
        self.hub.attempt(call, self._answered)

    def fit(self) -> None:
        """Grows to hold what it shows."""
        self._take_height(self.height())

    def refit(self) -> None:
        """As `fit`, but it also shrinks."""
        self._take_height(0)

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()
        super().showEvent(event)

    def _take_height(self, least: int) -> None:
        if layout := self.layout():
            layout.activate()
        self.resize(self.width(), max(least, self.heightForWidth(self.width())))

    def _wait(self, waiting: bool) -> None:
        self.confirm.setEnabled(not waiting)
        self.cancel.setText("Close" if waiting else "Cancel")  # what was sent cannot be called back
        self._busy.setText("Applying…" if waiting else "")

    def _answered(self, problem: str) -> None:
        if shiboken6.isValid(self) and self.isVisible():
            self._wait(False)
            self.settle(problem)
            self.fit()
        elif problem:
            self.hub.problem.emit(problem)


class AskText(FormDialog):
    """Asks for one line, such as a reason, and hands it to `send` on another thread."""

    def __init__(
        self, hub: "Hub", parent: QWidget, title: str, verb: str, label: str, send: Callable[[str], object]
    ) -> None:
        super().__init__(hub, parent, title, verb)
        self._label, self._send = label, send
        self.field = Field(label, line(), label_width=0)

    def ask(self, subject: str, effect: str, caution: str = "") -> None:
        self.caution.say(caution)
        entry = column(Label(self._label), self.field, gap=4)
        self.arrange(Prose(subject, most_lines=4), Prose(effect, "quiet"), entry)
        self.field.setFocus()
        self.open()

    def prepare(self) -> Call:
        if not (text := self.field.text):
            raise self.field.refuse(f"Write a {self._label.lower()}.")
        return lambda: self._send(text)

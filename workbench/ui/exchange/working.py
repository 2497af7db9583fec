"""A dialog whose work takes a while and can be called off, and which then says what came of it."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.ui.hub import Hub
from workbench.ui.widgets.layout import Part, boxed, column
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.progress import ProgressDialog, ShareProgress
from workbench.ui.widgets.text import Prose


class WorkingDialog(ProgressDialog):
    def __init__(self, hub: Hub, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(hub, parent, title, verb, ShareProgress())
        self.outcome, self.notes = Prose(most_lines=4), Prose("", "quiet", most_lines=10)
        self._result = boxed(column(beside(Glyph("check", "good"), column(self.outcome, self.notes))))
        self._result.hide()

    def lay_out(self, *form: Part, after: Part = None) -> None:
        self._form = boxed(column(*form, gap=10))
        self.arrange(self._form, self._result, after or column(), None, self.progress, width=600)

    def conclude(self, outcome: str, notes: tuple[str, ...]) -> None:
        self.outcome.say(outcome)
        self.notes.say("\n".join(f"• {note}" for note in notes))
        self._form.hide()
        self._result.show()
        self.confirm.setEnabled(False)
        self.confirm.hide()
        self.cancel.setText("Close")
        self.cancel.setDefault(True)
        self.cancel.setFocus()
        self.refit()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refit()

    def _wait(self, waiting: bool) -> None:
        self._form.setEnabled(not waiting)
        super()._wait(waiting)

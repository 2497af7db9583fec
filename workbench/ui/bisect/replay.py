"""Drives today's engine over the recording, and shows where it first does something else."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.text import count
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks, in_thread
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.text import Label, Prose, code

_HOW = "Today's engine decides each step again, from the recorded replies and results. No model and no tool is called."


class ReplayDialog(QDialog):
    def __init__(self, session: RunSession, parent: QWidget) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Replay")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._diverged_at = session, 0
        self._glyph, self.outcome = Glyph("clock", "quiet"), Prose("Replaying…")
        self.expected, self.recorded = code("", 5), code("", 5)
        pairs = (Label("The engine", "quiet"), self.expected, Label("The recording", "quiet"), self.recorded)
        self._both = boxed(column(*pairs, gap=4))
        self.jump = Button("Go to that event", self._jump, "primary")
        buttons = row(None, Button("Close", self.reject), self.jump, margins=(0, 6, 0, 0))
        parts = (Label("Replay", scale=TITLE, bold=True), Prose(_HOW, "quiet"), beside(self._glyph, self.outcome))
        self.setLayout(column(*parts, self._both, buttons, gap=10, margins=(20, 18, 20, 16)))
        self._both.hide()
        self.jump.hide()
        self.resize(500, self.heightForWidth(500))
        self._tasks = Tasks(self)
        self._tasks.spawn(self._replay())

    async def _replay(self) -> None:
        try:
            found = await in_thread(self._session.run.debugger.replay)
        except MENDABLE as error:
            self._glyph.change("alert", "bad")
            self.outcome.say(str(error), "bad")
            return
        if found.diverged_at is None:
            self._glyph.change("verified", "good")
            self.outcome.say(f"No divergence in {count(found.events, 'event')}.", "good")
            return
        self._diverged_at = found.diverged_at
        self._glyph.change("failed", "bad")
        self.outcome.say(f"It diverges at event {found.diverged_at}.", "bad")
        self.expected.say(found.expected)
        self.recorded.say(found.recorded)
        self._both.show()
        self.jump.show()
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _jump(self) -> None:
        self._session.seek(self._diverged_at)
        self._session.reveal.emit(self._diverged_at)
        self.accept()

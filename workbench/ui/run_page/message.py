"""The box in which a person answers the manager, or follows an ended run up."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.text import Prose

_MOST_LINES = 6


class _Editor(QPlainTextEdit):
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "field")
        self.setAccessibleName("Message to the run")
        self.setAccessibleDescription("Enter sends. Shift+Enter starts a new line.")
        self.setTabChangesFocus(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.submitted.emit()
        else:
            super().keyPressEvent(event)

    def _fit(self) -> None:
        lines = max(1, round(self.document().size().height()))  # a plain document measures in lines
        self.setFixedHeight((self.fontMetrics().lineSpacing() + 1) * min(lines, _MOST_LINES) + 14)
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if lines > _MOST_LINES else policy.ScrollBarAlwaysOff)


class MessageBox(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__("Message")
        self._hub = hub
        self._drafts: dict[str, str] = {}  # by run
        self._sending: set[str] = set()
        self.editor, self.error = _Editor(), Prose("", "bad", most_lines=3)
        self.button = Button("Send", self._send, "primary")
        self.button.setFixedHeight(self.editor.height())
        self.editor.submitted.connect(self.button.click)
        self.editor.textChanged.connect(self._typed)
        line = row(self.editor, self.button, grow=self.editor)
        line.setAlignment(self.button, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(column(self.error, line, gap=4, margins=(12, 8, 12, 10)))

    def clear(self) -> None:
        self.editor.setPlainText(self._drafts.get(self.session.run.id, "") if self.session else "")

    def present(self, session: RunSession) -> None:
        state, sending, text = session.state, session.run.id in self._sending, self.editor.toPlainText()
        if state.question:
            invitation = "Answer the manager…"
        elif state.ended:
            invitation = "Ask for more. The run goes on from what is verified…"
        else:
            invitation = "You can write here when the manager asks, or once the run has ended."
        listening = bool(state.question or state.ended)
        self.editor.setPlaceholderText(invitation)
        self.editor.setEnabled(listening or bool(text))  # a draft stays within reach
        self.editor.setReadOnly(sending)
        self.button.setText("Answer" if state.question else "Follow up" if state.ended else "Send")
        self.button.setEnabled(listening and not sending and bool(text.strip()))

    def _typed(self) -> None:
        self.error.say("")
        if self.session:
            self._drafts[self.session.run.id] = self.editor.toPlainText()
        self.refresh()

    def _send(self) -> None:
        assert self.session
        run_id, text, answering = self.session.run.id, self.editor.toPlainText(), bool(self.session.state.question)

        def done(problem: str) -> None:
            self._sending.discard(run_id)
            if not problem:
                self._drafts.pop(run_id, None)
            if self.session and self.session.run.id == run_id:
                if not problem:
                    self.editor.clear()
                self.error.say(problem)
                self.refresh()
            elif problem:
                self._hub.problem.emit(f"Your message to run {run_id} was not sent. {problem}")

        self._sending.add(run_id)
        self.refresh()
        self._hub.steer(lambda run: run.answer(text) if answering else run.follow_up(text), done)

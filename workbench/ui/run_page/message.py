"""The box in which a person guides a run, answers the manager, or follows an ended run up."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.run_page.modes import MODES, Mode, deliver, invitation, modes_of
from workbench.ui.session import RunSession
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Choice, tick
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import SMALL, Elided, Prose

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
        self._modes: list[Mode] = []
        self._conversing = False
        self.editor, self.error = _Editor(), Prose("", "bad", most_lines=3)
        self.button = Button("Send", self._send, "primary")
        self.button.setFixedHeight(self.editor.height())
        self.kind, self._effect = Choice(), Elided("", "quiet", SMALL)
        self.kind.setAccessibleName("Send it as")
        self.kind.setProperty("compact", True)
        self.kind.setMinimumContentsLength(13)
        self.interrupt = tick("Interrupt", "Cuts the model call under way short, and makes it again with this.")
        self._options = boxed(row(self.kind, self._effect, self.interrupt, grow=self._effect))
        self.kind.activated.connect(self.refresh)
        self.editor.submitted.connect(self.button.click)
        self.editor.textChanged.connect(self._typed)
        line = row(self.editor, self.button, grow=self.editor)
        line.setAlignment(self.button, Qt.AlignmentFlag.AlignBottom)
        self.setLayout(column(self.error, line, self._options, gap=4, margins=(12, 8, 12, 10)))

    @property
    def mode(self) -> Mode:
        return self._modes[self.kind.currentIndex()]

    def set_conversing(self, conversing: bool) -> None:
        """Under the desk's messages, what is typed is one more of them."""
        self._conversing = conversing
        self.refresh()

    def clear(self) -> None:
        self._modes = []
        self.interrupt.setChecked(False)
        self.editor.setPlainText(self._drafts.get(self.session.run.id, "") if self.session else "")

    def present(self, session: RunSession) -> None:
        state, sending, text = session.state, session.run.id in self._sending, self.editor.toPlainText()
        self._offer(modes_of(state, self._conversing), drafting=bool(text))
        _, verb, effect = MODES[self.mode]
        self.editor.setPlaceholderText(invitation(session, self.mode))
        self.editor.setEnabled((session.live and not state.imported) or bool(text))  # a draft stays within reach
        self.editor.setReadOnly(sending)
        self.button.setText(verb)
        self.button.setEnabled(session.live and not sending and bool(text.strip()))
        guiding, asleep = self.mode in ("standing", "once"), state.status == "sleeping"
        self._effect.setText(f"It does not wake the run. {effect}" if guiding and asleep else effect)
        self._options.setVisible(session.live and bool(text) and not state.ended)
        self.interrupt.setVisible(guiding and not state.hold and not asleep)

    def _offer(self, modes: list[Mode], *, drafting: bool) -> None:
        """Guidance that is half written must not become the answer to a question that came meanwhile."""
        chosen = self.mode if drafting and self._modes else None
        if modes != self._modes:
            self._modes = modes
            self.kind.clear()
            self.kind.addItems([MODES[mode][0] for mode in modes])
        self.kind.setCurrentIndex(modes.index(chosen) if chosen and chosen in modes else 0)

    def _typed(self) -> None:
        self.error.say("")
        if self.session:
            self._drafts[self.session.run.id] = self.editor.toPlainText()
        self.refresh()

    def _send(self) -> None:
        assert self.session
        run_id, interrupt = self.session.run.id, self.interrupt.isVisible() and self.interrupt.isChecked()

        def done(problem: str) -> None:
            self._sending.discard(run_id)
            if not problem:
                self._drafts.pop(run_id, None)
            if self.session and self.session.run.id == run_id:
                if not problem:
                    self.editor.clear()
                    self.interrupt.setChecked(False)
                self.error.say(problem)
                self.refresh()
            elif problem:
                self._hub.problem.emit(f"Your message to run {run_id} was not sent. {problem}")

        self._sending.add(run_id)
        self.editor.setFocus()
        self.refresh()
        self._hub.steer(partial(deliver, self.mode, self.editor.toPlainText(), interrupt), done)

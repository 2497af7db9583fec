"""One gate, and its answers. Only a deliberate click or key on one of its buttons approves."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget
from shiboken6 import isValid

from workbench.client import Run
from workbench.core.gates import Gate
from workbench.core.messages import Json
from workbench.ui.controls.fields import Scope
from workbench.ui.gates import words
from workbench.ui.gates.steps import AlwaysStep, DenyStep, EditStep, Name, Step
from workbench.ui.gates.subject import Change, subject_of
from workbench.ui.hub import Hub
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import WrongField, tick
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose, Worded

_SETTLING_MS = 500  # a click that was meant for what stood here before must not approve
_OUTSIDE = "With your own files and credentials. No snapshot can undo what it does there."


class GateCard(QFrame):
    def __init__(self, hub: Hub, run_id: str, gate: Gate, edit_caveat: str = "") -> None:
        super().__init__()
        self._edit_caveat, self._caveat = edit_caveat, Prose("", "attention")
        self._hub, self._run_id, self.gate = hub, run_id, gate
        self._steps: dict[Name, Step] = {}  # kept, with what was typed into them
        self._deadline: float | None = None
        self.step: Step | None = None
        self.setProperty("kind", "callout")
        self.setProperty("wash", "attention")
        self.setAccessibleName(f"Gate {gate.id}: {words.heading(gate)}")
        self.setAccessibleDescription(gate.why)
        # Focus that falls from a vanishing widget lands here, and so never on Approve.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.title, self.clock = Elided(words.heading(gate), "attention", bold=True), Label("", "attention")
        self._note, self.error = Prose("", "quiet"), Prose("", "bad", most_lines=3)
        self._subject = subject_of(gate)
        self.outside = tick(
            "Run this one call outside the sandbox" + " (it probably needs to)" * gate.needs_outside, _OUTSIDE
        )
        self.outside.setChecked(gate.needs_outside)
        self.approve = Button("Approve", self._approve, "primary")
        offered: tuple[tuple[str, Name, object], ...] = (
            ("Edit…", "edit", gate.parameters),
            ("Deny…", "deny", True),
            ("Always allow…", "always", gate.always),
        )
        more = [Button(label, partial(self._go, name)) for label, name, possible in offered if possible]
        self._first = boxed(row(self.approve, *more, None, gap=6))
        self._answers = boxed(column(self.outside, self._first))
        place = Label(" · ".join(filter(None, (gate.node, gate.id))), "quiet", SMALL)
        top = row(Glyph("shield", "attention"), self.title, self.clock, place, grow=self.title)
        reasons = column(top, Worded(gate.why, most_lines=3), self._note, self._caveat, gap=4)
        self.setLayout(
            column(reasons, self._subject, self._answers, self.error, margins=(12, 10, 12, 10), grow=self._subject)
        )
        self.outside.setVisible(gate.can_leave_sandbox)
        self._ticker, self._settling = QTimer(self, interval=250), QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._ticker.timeout.connect(self._tick)
        self._settling.timeout.connect(lambda: self._approving().setEnabled(True))
        self.settle()

    def present(self, *, deferred: bool, deadline: float | None, live: bool) -> None:
        self._note.say(words.DEFERRED if deferred else "")
        self._answers.setVisible(live)
        self._deadline = deadline if live else None
        self._tick()

    @property
    def slack(self) -> int:
        """How much more room its diff could use."""
        subject = self._subject
        shrinks = isinstance(subject, Change) and not subject.isHidden()
        return subject.maximumHeight() - subject.minimumHeight() if shrinks else 0

    def settle(self) -> None:
        """For a card that has just appeared or moved, or whose buttons changed in the midst of a double click."""
        if not isinstance(self.step, DenyStep) and not self._approving().hasFocus():
            self._approving().setEnabled(False)
            self._settling.start()

    def follow(self, anchor: QWidget) -> None:
        """In the order of Tab."""
        tab_after(anchor, self)
        tab_after(self, self._subject, self._answers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.step:
            self._go(None)
        else:
            super().keyPressEvent(event)

    def _go(self, name: Name | None) -> None:
        self.setFocus()
        self.error.say("")
        self.step = self._step(name) if name else None
        for step in self._steps.values():
            step.setVisible(step is self.step)
        self._first.setVisible(name is None)
        self._caveat.say(self._edit_caveat if name == "edit" else "")
        self._subject.setVisible(name != "edit")
        self.outside.setVisible(self.gate.can_leave_sandbox and name != "deny")
        if self.step:
            self.step.setFocus()
        self.settle()

    def _approving(self) -> Button:
        return self.step.confirm if self.step else self.approve

    def _step(self, name: Name) -> Step:
        if name not in self._steps:
            kind = {"edit": EditStep, "deny": DenyStep, "always": AlwaysStep}[name]
            self._steps[name] = kind(self.gate, self._confirm, partial(self._go, None))
            layout = self._answers.layout()
            assert layout
            layout.addWidget(self._steps[name])
            tab_after(self, self._subject, self._answers)
        return self._steps[name]

    def _confirm(self) -> None:
        match step := self.step:
            case DenyStep():
                self._send(partial(Run.deny, gate=self.gate.id, reason=step.reason.text))
            case AlwaysStep():
                self._approve(always=step.scope)
            case EditStep():
                try:
                    self._approve(step.editor.arguments())
                except WrongField as wrong:
                    wrong.field.setFocus()
                    QTimer.singleShot(50, self, partial(step.scroller.ensureWidgetVisible, wrong.field, 0, 40))

    def _approve(self, arguments: Json | None = None, always: Scope | None = None) -> None:
        outside = self.outside.isChecked()
        self._send(partial(Run.approve, gate=self.gate.id, arguments=arguments, outside=outside, always=always))

    def _send(self, answer: Callable[[Run], object]) -> None:
        def done(problem: str) -> None:
            if problem and isValid(self) and not self.isHidden():
                self._answers.setEnabled(True)
                self.error.say(problem)
            elif problem:
                self._hub.problem.emit(f"Gate {self.gate.id} of run {self._run_id}: {problem}")

        self.setFocus()
        self.error.say("")
        self._answers.setEnabled(False)
        self._hub.tell(self._run_id, answer, done)

    def _tick(self) -> None:
        self.clock.setText(words.countdown(self._deadline - time.time()) if self._deadline else "")
        if not self._deadline:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()

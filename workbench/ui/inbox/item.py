"""One run that waits: for what, since when, and the way to answer."""

import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QFrame
from shiboken6 import isValid

from workbench.client import Run, Workbench
from workbench.core.events import GateOpened, QuestionAsked, RunHeld
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.core.text import count, duration
from workbench.ui.banner.choices import choice_buttons
from workbench.ui.gates.view import GateStack
from workbench.ui.hub import Hub
from workbench.ui.looks import run_look
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Field, line
from workbench.ui.widgets.layout import boxed, column, discard, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose

_DAY = 86400


class Question(QFrame):
    def __init__(self, hub: Hub, run_id: str, asked: QuestionAsked) -> None:
        super().__init__()
        self._hub, self._run_id, self.asked = hub, run_id, asked
        send = Button("Answer", lambda: self._answer(self.field.text))
        self.field: Field = Field("Your answer", line("Write an answer…"), send, label_width=0)
        self.field.on_enter(send.click)
        choices = [choice_buttons(asked.choices, self._answer)] if asked.choices else []
        self.setLayout(column(*choices, self.field))

    def _answer(self, text: str) -> None:
        def done(problem: str) -> None:
            if isValid(self):
                self.setEnabled(True)
                self.field.complain(problem)

        self.setEnabled(False)
        self._hub.tell(self._run_id, partial(Run.answer, text=text), done)


class Waiting(QFrame):
    def __init__(self, hub: Hub, summary: Summary, jump: Callable[[str], None]) -> None:
        super().__init__()
        self._hub, self.summary, self._since = hub, summary, summary.updated_at
        self._loading = Reload(self, self._load)
        self.setProperty("kind", "card")
        self._glyph, self.status, self.age = Glyph("alert"), Label(scale=SMALL), Label("", "quiet", SMALL)
        self.why, self.gates = Prose(most_lines=6), GateStack(hub)
        self.question: Question | None = None
        title, folder = Elided(summary.title, bold=True), Elided(PurePath(summary.workspace).name, "quiet", SMALL)
        names = column(title, row(self.status, self.age, folder, grow=folder), gap=2)
        top = row(self._glyph, names, Button("Open the run", partial(jump, summary.id)), gap=10, grow=names)
        self._layout = column(boxed(top), self.why, self.gates, margins=(12, 10, 12, 12))
        self.setLayout(self._layout)
        self.gates.hide()
        self._loading.request()

    def present(self, summary: Summary) -> None:
        if summary != self.summary:
            self.summary = summary
            self._loading.request()
        look, waited = run_look(summary), max(0.0, time.time() - self._since)
        self._glyph.change(look.icon, look.tone)
        self.status.say(look.word if summary.reason else "A deferred gate needs you", look.tone)
        self.age.setText(f"for {count(int(waited // _DAY), 'day') if waited >= 2 * _DAY else duration(waited)}  ·")

    async def _load(self) -> None:
        summary = self.summary
        try:
            state, self._since = await in_thread(_read, self._hub.workbench, summary.id)
        except (*MENDABLE, ValueError) as error:
            self.why.say(str(error), "bad")
            return
        self.why.say("" if summary.reason == "gate" else summary.detail, "plain")
        self.gates.present(summary.id, state)
        self.gates.setVisible(bool(self.gates.cards))
        if self.question and self.question.asked != state.question:
            discard(self.question)
            self.question = None
        if state.question and not self.question:
            self.question = Question(self._hub, summary.id, state.question)
            self._layout.insertWidget(2, self.question)
        self.present(self.summary)


def _read(workbench: Workbench, run_id: str) -> tuple[State, float]:
    """And when the wait began: guidance or a change of controls since then does not count."""
    with closing(workbench.run(run_id)) as run:
        state = run.state()
        waits = {gate.id for gate in state.open_gates}
        starts = [
            record.at
            for record in (run.log.records(kinds=[GateOpened.kind]) if waits else ())
            if isinstance(record.event, GateOpened) and record.event.gate.id in waits
        ]
        if state.hold and not starts:
            starts = [
                record.at for record in run.log.before(state.seq + 1, 1, kinds=[RunHeld.kind, QuestionAsked.kind])
            ]
        return state, min(starts, default=state.at)

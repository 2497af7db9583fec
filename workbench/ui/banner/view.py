"""The card above the message box. It never takes the focus."""

import time
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.describe import countdown
from workbench.client.lasting import agenda
from workbench.core.commands import Caps
from workbench.core.events import ToolFinished
from workbench.ui.actions import Actions
from workbench.ui.agenda.times import ahead
from workbench.ui.agenda.warning import KeyWarning
from workbench.ui.banner.advice import Advice, Mend, advise
from workbench.ui.banner.choices import choice_buttons
from workbench.ui.banner.limits import DailyField, LimitFields, PeriodLimitFields, waits_on_the_day
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.stepping.pending import Pending
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, empty, restyle, row
from workbench.ui.widgets.marks import Glyph, beside
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Label, Prose, code


class Banner(Panel):
    settings_wanted = Signal(object)  # the ModelChoice whose provider failed

    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__("Why the run waits")
        self._hub, self._actions = hub, actions
        self.advice: Advice | None = None
        self._glyph, self.title, self.clock = Glyph("alert"), Label(bold=True), Label("", "attention")
        self.why, self._then = Prose(most_lines=6), Prose("", "quiet", ui_font(SMALL), most_lines=3)
        self.error, self.evidence = Prose("", "bad", most_lines=3), code("", 6)
        self._below, self._beside = boxed(column(margins=(0, 4, 0, 0))), boxed(row())
        self.warning = KeyWarning(hub)
        top = row(self.title, None, self.clock)
        words = column(top, self.why, self.evidence, self._then, self.warning, self._below, self.error, gap=4)
        content = beside(self._glyph, words)
        self.pending = Pending(actions)
        why = row(content, self._beside, gap=12, grow=content)
        self._card = boxed(column(why, self.pending, gap=4, margins=(12, 10, 12, 11)), "callout")
        self.setLayout(column(self._card, margins=(12, 8, 12, 0)))
        self._ticker = QTimer(self, interval=250)
        self._ticker.timeout.connect(self._tick)

    def set_session(self, session: RunSession | None) -> None:
        self.pending.set_session(session)
        super().set_session(session)

    def clear(self) -> None:
        self.advice = None
        self._ticker.stop()
        self.hide()

    def present(self, session: RunSession) -> None:
        advice = advise(session.state, session.summary)
        if advice and not session.live:
            advice = Advice(advice.look, advice.why, evidence=advice.evidence)
        if advice and advice != self.advice:
            self._build(advice, session)
        self.advice = advice
        self.warning.follow(session.run.id if advice and advice.alarm else None)
        self._tick()
        self.setVisible(advice is not None)

    def _build(self, advice: Advice, session: RunSession) -> None:
        self._glyph.change(advice.look.icon, advice.look.tone)
        self.title.say(advice.look.word, "plain" if advice.look.tone == "quiet" else advice.look.tone)
        repeated = "" if advice.evidence else _repeated_result(session)
        self.why.say("".join(advice.why.partition(", which gave:")[:2]) if repeated else advice.why)
        self.evidence.say(advice.evidence or repeated)
        self._then.say(advice.then)
        self.error.say("")
        self.setAccessibleDescription(f"{advice.look.word}. {advice.why}")
        restyle(self._card, "wash", advice.look.tone)
        alone = len(advice.mends) == 1
        for place in (self._below, self._beside):
            layout = place.layout()
            assert layout
            empty(layout)
            wanted = place is (self._beside if alone else self._below)
            if wanted:
                layout.addWidget(self._controls(advice, session))
            place.setVisible(wanted and bool(advice.mends or advice.choices or advice.limits or advice.standing))
        tab_after(self.why, self._below, self._beside)
        self._card.setEnabled(True)

    def _controls(self, advice: Advice, session: RunSession) -> QWidget:
        if advice.standing:
            return PeriodLimitFields(
                session.state, advice.standing, lambda new: self._steer(partial(agenda.set_standing, standing=new))
            )
        if advice.limits:
            if waits_on_the_day(session.state):
                return DailyField(self._hub, session.summary.detail, self._raise_daily)
            return LimitFields(session.state, self._raise)
        if advice.choices:
            return choice_buttons(advice.choices, self._answer)
        urgent = session.summary.status == "waiting" and not session.summary.behind
        buttons = [
            Button(label, partial(self._mend, mend), "primary" if urgent and place == 0 else "plain")
            for place, (label, mend) in enumerate(advice.mends)
        ]
        return boxed(row(*buttons, None))

    def _answer(self, choice: str) -> None:
        self._steer(lambda run: run.answer(choice))

    def _raise(self, caps: Caps) -> None:
        self._steer(lambda run: run.resume(caps))

    def _raise_daily(self, usd: Decimal | None) -> None:
        def raise_and_resume(run: Run) -> None:
            self._hub.workbench.set_daily_cap(usd)
            run.resume()

        self._steer(raise_and_resume)

    def _mend(self, mend: Mend) -> None:
        session = self.session
        assert session
        match mend:
            case "resume":
                self._steer(Run.resume)
            case "wake":
                self._steer(Run.wake)
            case "pause" | "stop" | "reschedule" | "edit_agenda" | "relocate":
                self._actions[mend].trigger()
            case "holder" if session.summary.behind:
                self._hub.open(session.summary.behind)
            case "steps" | "effect":
                last = session.run.log.before(session.seq + 1, 1, kinds=[ToolFinished.kind])
                session.reveal.emit(last[0].seq if last else session.seq)
            case "settings":
                state = session.state
                self.settings_wanted.emit(state.model(state.turn.role if state.turn else "manager"))

    def _steer(self, command: Callable[[Run], None]) -> None:
        """One click is one command: a second must not answer the next question."""
        session, advice = self.session, self.advice

        def done(problem: str) -> None:
            if self.session is session and self.advice == advice:
                self._card.setEnabled(True)
                self.error.say(problem)

        self._card.setEnabled(False)
        self._hub.steer(command, done)

    def _tick(self) -> None:
        counting = self.session and self.advice and self.advice.retry_at
        alarm = self.advice.alarm if self.advice else None
        if alarm:
            self.clock.say(ahead(alarm), "quiet")
        else:
            self.clock.say(
                countdown(self.session.summary, time.time()) if self.session and counting else "", "attention"
            )
        if not counting and not alarm:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()


def _repeated_result(session: RunSession) -> str:
    if session.summary.reason != "stuck" or not session.state.turn:
        return ""
    last = session.run.log.before(session.seq + 1, 1, kinds=[ToolFinished.kind])
    return last[0].event.text if last and isinstance(last[0].event, ToolFinished) else ""

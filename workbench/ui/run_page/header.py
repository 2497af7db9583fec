"""The goal, the run's state, and the breadcrumb that says where in the loop the cursor is."""

from pathlib import PurePath

from PySide6.QtCore import Qt

from workbench.core.commands import Configure
from workbench.core.events import ModelRequested, RoundStarted
from workbench.core.state import Stage, State
from workbench.ui.controls.fields import AutonomyChoice
from workbench.ui.hub import Hub
from workbench.ui.looks import run_look
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.theme import TITLE, ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph, Pill
from workbench.ui.widgets.text import SMALL, Elided, Label, tip

_STAGES: dict[Stage, str] = {
    "between": "",
    "manage": "Manage",
    "execute": "Execute",
    "audit": "Audit",
    "settle": "Standing checks",
    "rest": "Sleep",
    "close": "Closing audit",
    "confirm": "Closing audit",
}


def crumbs(state: State) -> list[str]:
    start = f"Round {state.round}" if state.round else "Getting ready"
    if state.ended:
        return [start, "Ended"] if state.round else ["Ended"]
    turn, step = state.turn, ""
    if state.hold and state.stage == "settle" and not state.pausing:  # it waits for the next round
        return [start]
    if turn:
        step = f"Turn {max(1, turn.steps + isinstance(state.in_flight, ModelRequested))}"
    elif state.stage in ("audit", "close"):
        step = "Checks"
    return list(filter(None, (start, _STAGES[state.stage], step)))


class Header(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__("Run")
        self._hub, self._changing = hub, False
        self.autonomy = AutonomyChoice()
        self.autonomy.setProperty("compact", True)
        self.autonomy.setFont(ui_font(SMALL))
        self.autonomy.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.autonomy.activated.connect(self._set_autonomy)
        self.goal, self.status = Elided(scale=TITLE, bold=True), Pill()
        self.scripted = Pill("Scripted model")
        self.scripted.setToolTip("The model's replies are a script. Tools, sandbox, checks and audits are real.")
        self._folder = Elided("", "quiet", SMALL)
        self._folder.setMaximumWidth(200)
        self.origin = Button("Parent", self._open_parent, "link", "branch")
        self.origin.setFont(ui_font(SMALL))
        self.crumbs = [Button("", reveal, "flat") for reveal in (self._to_round, self._to_turn, self._to_end)]
        self._arrows = [Glyph("chevron-right", "quiet", 12) for _ in range(2)]
        for crumb in self.crumbs:
            crumb.setToolTip("Show this in the transcript")
        first, second, third = self.crumbs
        trail = row(first, self._arrows[0], second, self._arrows[1], third, gap=1)
        top = row(self.goal, self.scripted, self.status, gap=6, margins=(4, 0, 0, 0), grow=self.goal)
        self._level = boxed(row(Label("Autonomy", "quiet", SMALL), self.autonomy, gap=4, margins=(10, 0, 0, 0)))
        bottom = row(trail, None, self.origin, Glyph("folder", "quiet", 14), self._folder, self._level, gap=4)
        self.setLayout(column(top, bottom, gap=4, margins=(12, 10, 14, 0)))

    def present(self, session: RunSession) -> None:
        state, look, trail = session.state, run_look(session.summary), crumbs(session.state)
        self.goal.setText(state.config.goal)
        self.status.say(look.word, look.tone)
        self.autonomy.setEnabled(session.live and not state.imported)
        if not self._changing and not self.autonomy.view().isVisible():
            self.autonomy.show_level(state.config.autonomy)
            self.autonomy.fit_to(state.config)
        self._level.setVisible(not session.present.state.foreign_record)
        self.scripted.setVisible(state.config.scripted)
        summary = session.present.summary
        folder = summary.workspace if summary.imported_from else state.config.workspace
        self._folder.setText(PurePath(folder).name or "not known")
        self._folder.setToolTip(tip(folder))
        self.origin.setToolTip(f"Open run {summary.parent}, from which this one parts after event {summary.forked_at}")
        self.origin.setVisible(summary.parent is not None)
        for place, crumb in enumerate(self.crumbs):
            crumb.setText(trail[place] if place < len(trail) else "")
            crumb.setVisible(place < len(trail))
        for place, arrow in enumerate(self._arrows, 1):
            arrow.setVisible(place < len(trail))

    def _set_autonomy(self) -> None:
        command = Configure(autonomy=self.autonomy.level)

        def done(problem: str) -> None:
            self._changing = False
            if problem:
                self._hub.problem.emit(f"The autonomy was not changed. {problem}")
            if problem or self.session is not session:
                self.refresh()

        self._changing, session = True, self.session
        self._hub.steer(lambda run: run.send(command), done)

    def _open_parent(self) -> None:
        parent = self.session.present.summary.parent if self.session else None
        if parent and self._hub.workbench.home.log(parent).exists():
            self._hub.open(parent)
        else:
            self._hub.problem.emit(f"Run {parent} has been deleted. This one holds all the events that they shared.")

    def _to_round(self) -> None:
        if session := self.session:
            starts = session.run.log.before(session.seq + 1, 1, kinds=[RoundStarted.kind])
            session.reveal.emit(starts[0].seq if starts else 1)

    def _to_turn(self) -> None:
        if session := self.session:
            session.reveal.emit(session.state.turn.id if session.state.turn else session.seq)

    def _to_end(self) -> None:
        if session := self.session:
            session.reveal.emit(session.seq)

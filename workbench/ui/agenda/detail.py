"""One run's agenda: its next times, what else wakes it, and what is left of its period."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from workbench.client import Run, Workbench
from workbench.core import clock
from workbench.core.state import State
from workbench.core.summary import Summary
from workbench.core.text import count, one_line
from workbench.ui.agenda.editor import AgendaEditor
from workbench.ui.agenda.reschedule import RescheduleDialog
from workbench.ui.agenda.triggers import next_times, path_words
from workbench.ui.agenda.warning import KeyWarning
from workbench.ui.budget.view import PeriodMeters
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks, in_thread
from workbench.ui.theme import LEAD
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import Part, boxed, column, row
from workbench.ui.widgets.text import Elided, Prose, caption

_MOST_TIMES = 8


class Detail(QWidget):
    def __init__(self, hub: Hub, jump: Callable[[str], None]) -> None:
        super().__init__()
        self._hub, self._tasks = hub, Tasks(self)
        self._summary: Summary | None = None
        self._shown: tuple[str, State] | None = None
        self.title, self.why, self.error = Elided(scale=LEAD, bold=True), Prose(most_lines=5), Prose("", "bad")
        self.times, self.others, self.period, self.warning = Prose(), Prose(), PeriodMeters(), KeyWarning(hub)
        self.wake = Button("Wake now", self._wake, "primary")
        self.reschedule = Button("Reschedule…", lambda: self._open(RescheduleDialog))
        edit = Button("Edit…", lambda: self._open(AgendaEditor))
        go = Button("Open the run", lambda: jump(self._shown[0]) if self._shown else None, "link")
        self._buttons = boxed(row(self.wake, self.reschedule, edit, None, go), "clear")
        sections = [
            column(caption(title), words, gap=4, margins=(0, 8, 0, 0))
            for title, words in (("Next times", self.times), ("Also wakes", self.others))
        ]
        parts: tuple[Part, ...] = (
            self.title,
            self.why,
            self._buttons,
            self.error,
            self.warning,
            *sections,
            self.period,
        )
        self._body = Scroller(*parts, margins=(16, 12, 16, 12))
        self.setLayout(column(self._body))
        self._body.hide()

    def present(self, summary: Summary | None) -> None:
        if summary == self._summary:
            return
        if not (summary and self._summary and summary.id == self._summary.id):
            self._shown = None  # no click may reach the run that was shown before
            self.error.say("")
            self._body.hide()
        self._summary = summary
        self.warning.follow(summary.id if summary else None)
        self._tasks.replace(self._load())

    async def _load(self) -> None:
        if not (summary := self._summary):
            return
        try:
            state, times = await in_thread(lambda: _read(self._hub.workbench, summary.id))
        except (*MENDABLE, ValueError) as error:
            self._hub.problem.emit(f"The agenda of run {summary.id} cannot be read. {error}")
            return
        self._shown, zone = (summary.id, state), state.config.zone
        self.title.setText(summary.title)
        self.why.say(summary.detail)
        lines = [f"{clock.when(at, zone)}  ·  {one_line(cause, 120)}" for at, cause in times[:_MOST_TIMES]]
        lines += [f"And {len(times) - _MOST_TIMES:,} more."] if len(times) > _MOST_TIMES else []
        self.times.say("\n".join(lines) or "None.")
        self.others.say("\n".join(self._others(state)))
        self.period.show_state(replace(state, at=max(state.at, time.time())))
        self.wake.setEnabled(state.status == "sleeping")
        self.reschedule.setEnabled(state.agenda.asleep_since is not None)
        self._body.show()

    def _others(self, state: State) -> list[str]:
        triggers, standing, folder = state.config.triggers, state.config.standing, state.config.workspace
        titles = {
            run.id: f", “{one_line(run.title, 50)}”" for run in map(self._hub.roster.get, triggers.after_runs) if run
        }
        cap = f", up to {count(standing.wakes_per_hour, 'wake')} an hour in all" if standing else ""
        return [
            *(f"On news from {path}" for path in triggers.watch if path.startswith("plugin:")),
            *(
                f"On a change to {path_words(path, folder)}"
                for path in triggers.watch
                if not path.startswith("plugin:")
            ),
            *(f"At the end of run {other}{titles.get(other, '')}" for other in triggers.after_runs),
            f"On an event or a message{cap}",
        ]

    def _open(self, dialog: type[RescheduleDialog | AgendaEditor]) -> None:
        if self._shown:
            dialog(self._hub, self, *self._shown).open()

    def _wake(self) -> None:
        def done(problem: str) -> None:
            self._buttons.setEnabled(True)
            self.error.say(problem)

        if self._shown:
            self._buttons.setEnabled(False)
            self._hub.tell(self._shown[0], Run.wake, done)


def _read(workbench: Workbench, run_id: str) -> tuple[State, list[tuple[float, str]]]:
    with closing(workbench.run(run_id)) as run:
        state = run.state()
    return state, next_times(state)

"""The fields of an agenda, for a new run and for a live one."""

import time
from collections.abc import Sequence
from typing import Literal

from PySide6.QtWidgets import QWidget

from workbench.client.starting.scheduling import MOST_TRIGGERS, checked_triggers, parse_schedule
from workbench.core import clock
from workbench.core.agenda import Standing, Triggers
from workbench.core.errors import BadInput
from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.ui.agenda.triggers import path_words, schedule_words
from workbench.ui.widgets.fields import Choice, Field, line, lines
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.numbers import read_count, read_nano_usd, read_seconds, write_nano_usd, write_seconds

_PERIODS: tuple[Literal["hour", "day", "week", "month"], ...] = ("hour", "day", "week", "month")
_SCHEDULES = "One a line: hourly, daily 9:00, weekdays 8:30, monday 17:00, or a cron line."
_AWAITED = "The end of each wakes it. One id a line."
_MOST_OFFERED, _NEXT_TIMES = 200, 2


class PeriodFields(QWidget):
    def __init__(self, standing: Standing) -> None:
        super().__init__()
        self._each = Choice(_PERIODS)
        self._each.setCurrentText(standing.period)
        self.period = Field("Budgets are per", self._each)
        self.rounds = Field("Rounds in it", line("", str(standing.max_rounds)))
        dollars = write_nano_usd(standing.max_nano_usd) if standing.max_nano_usd else ""
        self.money = Field("Dollars in it", line("No cap", dollars))
        self.wakes = Field("Wakes per hour", line("", str(standing.wakes_per_hour)))
        self.fresh = Field("Facts hold for", line("", write_seconds(standing.fresh_seconds)))
        self.fresh.setToolTip("After this, a fact is unconfirmed until it is checked again.")
        left, right = column(self.period, self.rounds, self.money, None), column(self.wakes, self.fresh, None)
        self.setLayout(row(left, right, gap=24))

    def standing(self) -> Standing:
        return Standing(
            period=_PERIODS[self._each.currentIndex()],
            max_rounds=self.rounds.read(read_count),
            max_nano_usd=self.money.optional(read_nano_usd),
            wakes_per_hour=self.wakes.read(read_count),
            fresh_seconds=self.fresh.read(read_seconds),
        )


class TriggerFields(QWidget):
    def __init__(self, triggers: Triggers, zone: str, workspace: str = "") -> None:
        super().__init__()
        self._zone, self._kept = zone, triggers.after_runs
        self._titles: dict[str, str] = {}
        self.schedules = Field("Schedules", lines("Such as: weekdays 8:30", 2, mono=True), hint=_SCHEDULES)
        self.watch = Field(
            "Watched paths",
            lines("Such as: inbox/*.csv", 2, mono=True),
            hint="A change to one wakes it. One file, folder or glob a line, from the run's folder.",
        )
        self.others = Choice()
        self.others.setAccessibleName("Add a run to wait for")
        self.others.setPlaceholderText("Add a run…")
        self.others.setFixedWidth(230)
        self.others.activated.connect(self._add)
        self.after = Field("After other runs", lines("", 2, mono=True), self.others, hint=_AWAITED)
        self.schedules.edited.connect(self._show_times)
        self.after.edited.connect(self._show_titles)
        self.schedules.write("\n".join(map(schedule_words, triggers.schedules)))
        self.watch.write("\n".join(path_words(path, workspace) for path in triggers.watch))
        self.after.write("\n".join(triggers.after_runs))
        self.setLayout(column(self.schedules, self.watch, self.after, gap=10))

    def offer(self, runs: Sequence[Summary]) -> None:
        self._titles = {run.id: one_line(run.title, 50) for run in runs}
        self.others.clear()
        for run in [run for run in runs if not run.ended][:_MOST_OFFERED]:
            self.others.addItem(self._titles[run.id], run.id)
        self.others.setCurrentIndex(-1)
        self.others.setEnabled(self.others.count() > 0)
        self._show_titles()

    def set_zone(self, zone: str) -> None:
        self._zone = zone
        self._show_times()

    def triggers(self, workspace: str) -> Triggers:
        return Triggers(
            schedules=self.schedules.read(lambda _: checked_triggers(self.schedules.lines(), (), (), "").schedules),
            watch=self.watch.read(lambda _: checked_triggers((), self.watch.lines(), (), workspace).watch),
            after_runs=self.after.read(lambda _: checked_triggers((), (), self.after.each(self._run), "").after_runs),
        )

    def _run(self, text: str) -> str:
        found = [text] if text in self._kept else [key for key in self._titles if key.startswith(text)]
        if len(found) != 1:
            raise BadInput(f"{'Several runs have' if found else 'No other run has'} the id {one_line(text, 40)!r}.")
        return found[0]

    def _add(self, place: int) -> None:
        self.after.write("\n".join(dict.fromkeys([*self.after.lines(), self.others.itemData(place)])))
        self.others.setCurrentIndex(-1)

    def _show_titles(self) -> None:
        titles = [f"“{self._titles[key]}”" for key in self.after.lines() if key in self._titles]
        self.after.hint.say(f"It wakes at the end of {', '.join(titles)}." if titles else _AWAITED)

    def _show_times(self) -> None:
        try:
            schedules = [parse_schedule(text) for text in self.schedules.lines()[:MOST_TRIGGERS]]
        except BadInput:  # it may be half typed
            schedules = []
        times = [clock.when(at, self._zone) for at in _next_times(schedules, self._zone)]
        self.schedules.hint.say(f"Next: {'; '.join(times)}" if times else _SCHEDULES)


def _next_times(schedules: Sequence[str], zone: str) -> list[float]:
    times = [time.time()]
    for _ in range(_NEXT_TIMES):
        if coming := [at for schedule in schedules if (at := clock.next_scheduled(schedule, times[-1], zone))]:
            times.append(min(coming))
    return times[1:]

"""A run with no finish, and what wakes a run that sleeps."""

import os
from contextlib import suppress
from typing import TypedDict

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.client.starting.scheduling import time_zone
from workbench.core.agenda import Standing, Triggers
from workbench.core.errors import BadInput
from workbench.ui.agenda.fields import PeriodFields, TriggerFields
from workbench.ui.widgets.fields import LABEL_WIDTH, Choice, Field, tick
from workbench.ui.widgets.layout import column, row


class Life(TypedDict):
    standing: Standing | None
    schedules: tuple[str, ...]
    watch: list[str]
    after_runs: tuple[str, ...]
    time_zone: str | None


class StandingOptions(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.standing = tick("A standing goal: the run has no finish, and sleeps between its work")
        self.budgets, self.triggers = PeriodFields(Standing()), TriggerFields(Triggers(), "UTC")
        self._zones = Choice(placeholder="Yours")
        self.zone = Field("Time zone", self._zones)
        self.standing.toggled.connect(self.budgets.setVisible)
        self.zone.edited.connect(lambda *_: self._follow_zone())
        switch = row(self.standing, None, margins=(LABEL_WIDTH + 8, 0, 0, 0))
        self.setLayout(column(switch, self.budgets, self.triggers, self.zone, gap=10))
        self.budgets.hide()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._zones.count():  # not sooner, since it reads the disk
            from zoneinfo import available_timezones

            self._zones.offer(sorted(available_timezones()))
            if editor := self._zones.lineEdit():
                editor.setPlaceholderText(f"Yours: {time_zone(None, os.environ)}")
            self._follow_zone()

    def life(self, folder: str) -> Life:
        standing = self.budgets.standing() if self.standing.isChecked() else None
        triggers = self.triggers.triggers(folder)
        return Life(
            standing=standing,
            schedules=triggers.schedules,
            watch=self.triggers.watch.lines(),
            after_runs=triggers.after_runs,
            time_zone=self.zone.optional(lambda text: time_zone(text, {})),
        )

    def _follow_zone(self) -> None:
        with suppress(BadInput):  # it may be half typed
            self.triggers.set_zone(time_zone(self.zone.text, os.environ))

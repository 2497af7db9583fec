"""Moves a sleeper's timer."""

from contextlib import closing, suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.client.lasting import agenda
from workbench.client.starting.scheduling import parse_moment
from workbench.core import clock
from workbench.core.commands import Reschedule
from workbench.core.errors import BadInput
from workbench.core.state import State
from workbench.ui.agenda.times import ahead, typed
from workbench.ui.hub import Hub
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Field, line
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import row
from workbench.ui.widgets.text import Prose

_SOON = {"In an hour": "1h", "In a day": "1d", "In a week": "7d"}
_STILL = "An event, a schedule or its calendar can still wake it sooner."


class RescheduleDialog(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, run_id: str, state: State) -> None:
        super().__init__(hub, parent, "Reschedule", "Reschedule")
        self._run_id, self._zone, sleep = run_id, state.config.zone, state.agenda.sleep
        self.until = Field("Sleep until", line("Such as 2h, or 2031-03-09 08:30"), label_width=80)
        self.until.edited.connect(lambda *_: self._preview())
        self.until.write(typed(sleep.until, self._zone) if sleep else "")
        soon = [Button(label, partial(self.until.write, text), "link") for label, text in _SOON.items()]
        why = Prose(sleep.reason if sleep else "", most_lines=4)
        self.arrange(why, self.until, row(*soon, None, gap=12, margins=(86, 0, 0, 0)), Prose(_STILL, "quiet"))
        self.until.setFocus()

    def prepare(self) -> Call:
        command = Reschedule(until=self.until.read(partial(read_moment, zone=self._zone)))
        workbench, run_id = self.hub.workbench, self._run_id

        def send() -> None:
            with closing(workbench.run(run_id)) as run:
                agenda.send(run, command)

        return send

    def _preview(self) -> None:
        words = f"In the time zone {self._zone}."
        with suppress(BadInput):
            at = read_moment(self.until.text, self._zone)
            words = f"{clock.when(at, self._zone)}, {ahead(at)}"
        self.until.hint.say(words)


def read_moment(text: str, zone: str) -> float:
    at = parse_moment(text, zone)
    if at > clock.parse_time("2200-12-31", zone):
        raise BadInput("That is too far off. Give a time before the year 2201.")
    return at

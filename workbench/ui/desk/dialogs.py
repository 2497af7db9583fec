"""Writing and deleting an entry of the desk."""

import time
from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.client.lasting import agenda
from workbench.core.commands import ChangeDesk
from workbench.core.desk import Drawer, Item, checked
from workbench.core.errors import BadInput
from workbench.ui.agenda.reschedule import read_moment
from workbench.ui.agenda.times import typed
from workbench.ui.desk.entries import REPEATS, repeat_words
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.widgets.fields import Choice, Field, line, lines, tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import Part, row
from workbench.ui.widgets.text import Prose

NOUNS: dict[Drawer, str] = {"notebook": "note", "contacts": "contact", "calendar": "entry"}
_ABOUT: dict[Drawer, str] = {
    "notebook": "Exact facts that the manager can look up",
    "contacts": "Who they are, and how to reach them",
    "calendar": "What is to be done then",
}
_LABELS, _NEVER = 64, "Never"


class EntryDialog(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, session: RunSession, drawer: Drawer, old: Item | None) -> None:
        super().__init__(hub, parent, f"{'Edit the' if old else 'New'} {NOUNS[drawer]}", "Save")
        self._session, self._old = session, old
        self._item = item = old or Item(drawer=drawer, title="", zone=session.state.config.zone)
        self.title = Field("Name" if drawer == "contacts" else "Title", line("", item.title), label_width=_LABELS)
        self.text = Field("Text", lines(_ABOUT[drawer], 4 if drawer == "calendar" else 9), label_width=_LABELS)
        self.text.write(item.text)
        self.arrange(self.title, *(self._time_fields() if drawer == "calendar" else ()), self.text, width=540)
        self.title.setFocus()

    def prepare(self) -> Call:
        old, bare = self._old, Item(drawer="notebook", title="-")
        title = self.title.read(lambda text: checked(bare.model_copy(update={"title": text})).title)
        text = self.text.read(lambda text: checked(bare.model_copy(update={"text": text})).text)
        item = self._item.model_copy(update={"title": title, "text": text, "at": 0.0})
        renamed = item.drawer != "calendar" and title.casefold() != item.id
        if renamed and f"{item.drawer}/{title.casefold()}" in self._session.present.state.desk:
            raise self.title.refuse(f"Another {NOUNS[item.drawer]} is called that already, and would be replaced.")
        item = self._timed(item) if item.drawer == "calendar" else item
        command = ChangeDesk(put=(item,), remove=((old.drawer, old.id),) if old and renamed else ())
        return partial(agenda.send, self._session.run, command)

    def _time_fields(self) -> list[Part]:
        item = self._item
        start, end = ("" if at is None else typed(at, item.zone) for at in (item.start, item.end))
        self._shown = start, end
        hint = f"In the time zone {item.zone}."
        self.start = Field("Starts", line("Such as 2031-03-09 08:30, or 2h", start), hint=hint, label_width=_LABELS)
        self.end = Field("Ends", line("Optional", end), label_width=_LABELS)
        rules = Choice([_NEVER, *REPEATS], "Or a rule, such as FREQ=WEEKLY;BYDAY=MO")
        self.repeat = Field("Repeats", rules, label_width=_LABELS)
        self.repeat.write(repeat_words(item.repeat) or _NEVER)
        self.wakes = tick("It wakes the run at each start")
        self.wakes.setChecked(item.wakes or self._old is None)
        return [self.start, self.end, self.repeat, row(self.wakes, None, margins=(_LABELS + 8, 0, 0, 0))]

    def _timed(self, item: Item) -> Item:
        """Field by field, so that each complaint stands under its cause. A time that was left alone stays exact."""
        moment, (start, end) = partial(read_moment, zone=item.zone), self._shown
        starts = item.start if start and self.start.text == start else self.start.read(moment)
        ends = item.end if self.end.text == end else self.end.optional(moment)
        rule = "" if self.repeat.text == _NEVER else REPEATS.get(self.repeat.text, self.repeat.text)
        all_day = item.all_day and (starts, ends) == (item.start, item.end)
        once = item.model_copy(update={"start": starts, "end": ends, "repeat": "", "all_day": all_day})
        self.end.read(lambda _: checked(once))
        timed = self.repeat.read(
            lambda _: checked(once.model_copy(update={"repeat": rule, "wakes": self.wakes.isChecked()}))
        )
        if timed.wakes and (starts != item.start or not item.wakes):
            self.start.read(lambda _: _require_future(timed))
        return timed


def _require_future(item: Item) -> None:
    if next(item.occurrences(time.time()), None) is None:
        raise BadInput("That is in the past, so it cannot wake the run.")


class DeleteEntry(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, session: RunSession, item: Item) -> None:
        super().__init__(hub, parent, f"Delete the {NOUNS[item.drawer]}", "Delete", "danger")
        self._call = partial(agenda.send, session.run, ChangeDesk(remove=((item.drawer, item.id),)))
        self.arrange(Prose(item.title), Prose("It leaves the desk. The run's past still holds it.", "quiet"))

    def prepare(self) -> Call:
        return self._call

"""The calendar to and from an iCalendar file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.lasting import agenda
from workbench.core.commands import ChangeDesk
from workbench.core.desk import Item
from workbench.core.errors import BadInput
from workbench.store.input_files import typed_path
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.choosers import choose_file, choose_new_file
from workbench.ui.widgets.fields import Field, line, tick
from workbench.ui.widgets.form import Call, FormDialog
from workbench.ui.widgets.layout import Part
from workbench.ui.widgets.text import Prose

_KINDS = "iCalendar (*.ics);;All files (*)"


class _FileForm(FormDialog):
    def __init__(self, hub: Hub, parent: QWidget, verb: str) -> None:
        super().__init__(hub, parent, f"{verb} the calendar", verb)
        self.path = Field("File", line("An .ics file"), Button("Browse…", self._browse), label_width=40)

    def lay_out(self, effect: str, *more: Part) -> None:
        self.arrange(Prose(effect, "quiet"), self.path, *more, width=520)
        self.path.setFocus()

    def on_file(self, use: Callable[[Path], None]) -> Call:
        if not (given := self.path.text) or "\0" in given:
            raise self.path.refuse("Choose a file.")

        def call() -> None:
            try:
                use(typed_path(given))
            except (OSError, RuntimeError) as error:
                raise BadInput(f"Cannot use {given}: {getattr(error, 'strerror', None) or error}.") from error

        return call

    def _browse(self) -> None:
        raise NotImplementedError


class ImportCalendar(_FileForm):
    def __init__(self, hub: Hub, parent: QWidget, session: RunSession) -> None:
        super().__init__(hub, parent, "Import")
        self._run, self.wakes = session.run, tick("Its entries wake the run, unless they say otherwise")
        self.wakes.setChecked(True)
        self.lay_out("Its events are added. One that was imported before is replaced.", self.wakes)

    def prepare(self) -> Call:
        return self.on_file(partial(_import, self._run, self.wakes.isChecked()))

    def _browse(self) -> None:
        choose_file(self, self.windowTitle(), self.path.write, self.path.text, _KINDS)


class ExportCalendar(_FileForm):
    def __init__(self, hub: Hub, parent: QWidget, session: RunSession) -> None:
        super().__init__(hub, parent, "Export")
        self._confirmed: str | None = None  # a file that may be replaced
        self._items = list(session.state.desk.values())
        self.lay_out(f"All entries, as of event {session.seq:,}, in a file that other calendars can read.")

    def prepare(self) -> Call:
        return self.on_file(partial(_export, self._items, self._confirmed == self.path.text))

    def _browse(self) -> None:
        def chosen(path: str) -> None:
            self._confirmed = path  # that dialog has asked
            self.path.write(path)

        choose_new_file(self, self.windowTitle(), chosen, self.path.text, _KINDS, "ics")


def _import(run: Run, wakes: bool, path: Path) -> None:
    from workbench.client.lasting.calendars import load_calendar

    items = load_calendar(path, run.state().config.zone, wakes=wakes)
    agenda.send(run, ChangeDesk(put=tuple(items)))


def _export(items: list[Item], replace: bool, path: Path) -> None:
    from workbench.client.lasting.calendars import write_calendar

    data = write_calendar(items)
    if path.is_file() and not replace:
        raise BadInput(f"{path} exists. Give another name, or choose it under Browse to replace it.")
    path.write_bytes(data)

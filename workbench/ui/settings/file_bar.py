"""Names the user's file, opens it in their editor, and says so while it is broken."""

import os
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from workbench.core.errors import BadInput
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.form import Caution
from workbench.ui.widgets.layout import row
from workbench.ui.widgets.text import SMALL, Elided


class FileBar(QWidget):
    mended = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._tasks, self._broken = hub, Tasks(self), False
        self.problem = Caution()
        path = Elided(str(hub.workbench.home.settings), "quiet", SMALL)
        self.open_button = Button("Open your file", lambda: self._tasks.spawn(self._open()))
        self.setLayout(row(self.open_button, path, grow=path))

    def look(self) -> None:
        self._tasks.spawn(self._look())

    async def _look(self) -> None:
        was_broken, problem = self._broken, ""
        try:
            await self._hub.call(self._hub.workbench.settings)
        except MENDABLE as error:
            problem = f"No setting can be saved, and no run started, until this is mended.\n{error}"
        self._broken = bool(problem)
        self.problem.say(problem)
        if was_broken and not problem:
            self.mended.emit()

    async def _open(self) -> None:
        if problem := await open_in_editor(self._hub, None):
            self.problem.say(problem)


async def open_in_editor(hub: Hub, project: str | None) -> str:
    """A missing file is written first, as by `init`. Returns what went wrong."""

    def existing() -> Path:
        from workbench.client.setup.settings import SettingsBook

        book = SettingsBook(hub.workbench, project)
        if not os.path.lexists(book.file):
            book.init()
        if project and book.file.resolve().suffix != ".toml":  # the desktop would run whatever a link leads to
            raise BadInput(f"{book.file} is a link to something that is not a settings file.")
        return book.file

    try:
        file = await hub.call(existing)
    except MENDABLE as error:
        return str(error)
    return "" if QDesktopServices.openUrl(QUrl.fromLocalFile(str(file))) else f"No program was found to open {file}."

"""Names the user's file, opens it in their editor, and says so while it is broken."""

from contextlib import suppress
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
        self.open_button = Button("Open the file", lambda: self._tasks.spawn(self._open()))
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
        file = await self._hub.call(self._existing_file)
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(file))):
            self.problem.say(f"No program could be found to open {file}.")

    def _existing_file(self) -> Path:
        from workbench.client.settings import SettingsBook

        book = SettingsBook(self._hub.workbench)
        with suppress(BadInput):  # it is there already
            book.init()
        return book.file

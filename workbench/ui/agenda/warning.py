"""Says so when a sleeper's key would not outlast a restart."""

from contextlib import closing, suppress

from PySide6.QtCore import QEvent

from workbench.client import Workbench
from workbench.client.lasting import agenda
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.theme import ui_font
from workbench.ui.widgets.text import SMALL, Prose


class KeyWarning(Prose):
    def __init__(self, hub: Hub) -> None:
        super().__init__("", "attention", ui_font(SMALL), most_lines=4)
        self._hub, self._tasks = hub, Tasks(self)
        self._run_id: str | None = None

    def follow(self, run_id: str | None) -> None:
        if run_id != self._run_id:
            self._run_id = run_id
            self.say("")
            self._tasks.replace(self._look())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isVisible() and self.isActiveWindow():
            self._tasks.replace(self._look())  # the person may be back from saving the key

    async def _look(self) -> None:
        if run_id := self._run_id:
            with suppress(*MENDABLE):  # the run is gone, which others report
                self.say(await self._hub.call(lambda: _warning(self._hub.workbench, run_id)))


def _warning(workbench: Workbench, run_id: str) -> str:
    with closing(workbench.run(run_id)) as run:
        return agenda.key_warning(run)

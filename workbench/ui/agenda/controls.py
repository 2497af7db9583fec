"""The actions for sleepers. What they open is imported when it is first wanted."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.widgets.windows import bring_forward

if TYPE_CHECKING:
    from workbench.ui.agenda.view import AgendaView


class Waking:
    def __init__(self, parent: QWidget, hub: Hub, actions: Actions) -> None:
        self._parent, self._hub = parent, hub
        actions.bind(
            {
                "agenda": lambda: bring_forward(self.agenda),
                "wake": partial(hub.steer, Run.wake),
                "reschedule": self._reschedule,
                "edit_agenda": self._edit,
            }
        )

    @cached_property
    def agenda(self) -> "AgendaView":
        from workbench.ui.agenda.view import AgendaView

        return AgendaView(self._hub, self._parent.window())

    def _reschedule(self) -> None:
        from workbench.ui.agenda.reschedule import RescheduleDialog

        if session := self._hub.session:
            RescheduleDialog(self._hub, self._parent, session.run.id, session.state).open()

    def _edit(self) -> None:
        from workbench.ui.agenda.editor import AgendaEditor

        if session := self._hub.session:
            AgendaEditor(self._hub, self._parent, session.run.id, session.state).open()

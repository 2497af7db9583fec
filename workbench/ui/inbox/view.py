"""The inbox: a window of its own, which blocks nothing."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from workbench.core.text import count
from workbench.ui.hub import Hub
from workbench.ui.inbox.item import Waiting
from workbench.ui.theme import TITLE
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import column, discard
from workbench.ui.widgets.text import Label
from workbench.ui.widgets.windows import bring_forward

_GATHERS = "Gates, questions and limits of all runs gather here. Runs go on without this window."


class Inbox(QDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Inbox")
        self._hub, self._main = hub, parent
        self.items: dict[str, Waiting] = {}
        self.heading, self._list = Label(scale=TITLE, bold=True), column(gap=10)
        self._scroller = Scroller(self.heading, self._list, gap=12, margins=(16, 14, 16, 14))
        self._scroller.setAccessibleName("What waits for you")
        self._blank = Blank("bell", "Nothing needs you", _GATHERS)
        self.setLayout(column(self._scroller, self._blank))
        self.resize(700, min(620, parent.height() - 40))
        self._ticker = QTimer(self, interval=1000)
        self._ticker.timeout.connect(self._refresh)
        hub.runs_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._ticker.start()
        self._refresh()
        self._scroller.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._ticker.stop()

    def _refresh(self) -> None:
        """Longest waiting first. One that comes later joins the end, so that nothing moves under the pointer."""
        if not self._ticker.isActive():
            return
        waiting = {run.id: run for run in sorted(self._hub.roster.waiting, key=lambda run: run.updated_at)}
        for key in self.items.keys() - waiting.keys():
            discard(self.items.pop(key))
            for item in self.items.values():
                item.gates.settle()
        for key, summary in waiting.items():
            if key not in self.items:
                self.items[key] = Waiting(self._hub, summary, self._jump)
                self._list.addWidget(self.items[key])
            self.items[key].present(summary)
        needs = f"{count(len(waiting), 'run')} {'needs' if len(waiting) == 1 else 'need'} you"
        self.heading.setText(needs if waiting else "Nothing needs you")
        self._scroller.setVisible(bool(waiting))
        self._blank.setVisible(not waiting)

    def _jump(self, run_id: str) -> None:
        self.hide()
        self._hub.open(run_id)
        bring_forward(self._main)

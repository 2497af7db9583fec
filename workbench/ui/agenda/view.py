"""The agenda of all runs: a window of its own, which blocks nothing."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QListView, QWidget

from workbench.core.text import count
from workbench.ui.agenda.detail import Detail
from workbench.ui.agenda.service import ServiceStrip
from workbench.ui.agenda.sleepers import Sleepers
from workbench.ui.hub import Hub
from workbench.ui.theme import TITLE
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.fields import line
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.rows import dress
from workbench.ui.widgets.text import Label
from workbench.ui.widgets.windows import bring_forward

_NOBODY = (
    "A run sleeps when its manager has nothing to do until later. It then holds no process and spends nothing. "
    "To make one, choose New run and open “Standing goal, schedules and wakes”."
)


class AgendaView(QDialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Agenda")
        self._hub, self._main, self._syncing = hub, parent, False
        self._chosen: str | None = None
        self.heading, self._none = Label(scale=TITLE, bold=True), Blank("moon", "Nobody sleeps", _NOBODY)
        self.query = line("Filter by goal or reason", width=190)
        self.query.setAccessibleName("Filter")
        self.query.textChanged.connect(self._refresh)
        self.model, self.list, self.detail = Sleepers(self), QListView(), Detail(hub, self._jump)
        dress(self.list, "Sleepers, soonest first")
        self.list.setUniformItemSizes(True)
        self.list.setModel(self.model)
        self.list.selectionModel().selectionChanged.connect(self._choose)
        top = row(self.heading, None, self.query, margins=(14, 12, 10, 8))
        left, right = boxed(column(top, self.list, gap=0, grow=self.list)), boxed(column(self.detail), "surface")
        self._both = split(Qt.Orientation.Horizontal, left, right, sizes=[440, 480], grow=right)
        self.service = ServiceStrip(hub)
        body = boxed(column(self._both, self._none))
        self.setLayout(column(body, rule(), self.service, gap=0, grow=body))
        self.resize(920, min(600, parent.height() - 40))
        self._ticker = QTimer(self, interval=1000)
        self._ticker.timeout.connect(self.list.viewport().update)
        hub.runs_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._ticker.start()
        own = self._hub.roster.get(self._hub.selected)
        self._chosen = own.id if own and own.alarm is not None else None
        self._refresh()
        self.list.setFocus()
        self.list.scrollTo(self.list.currentIndex())

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._ticker.stop()

    def _refresh(self) -> None:
        if not self._ticker.isActive():
            return
        bar, query = self.list.verticalScrollBar(), self.query.text().strip()
        scrolled, self._syncing = bar.value(), True
        self.model.update(self._hub.roster.entries, query)
        runs = self.model.runs
        # A chosen run that wakes stays chosen, so that no other comes under the pointer.
        self._chosen = self._chosen or (runs[0].id if runs else None)
        place = self.model.ids.index(self._chosen) if self._chosen in self.model.ids else None
        if place is not None and not self.list.selectionModel().isSelected(self.model.index(place)):
            self.list.setCurrentIndex(self.model.index(place))
        bar.setValue(scrolled)
        self._syncing = False
        self.heading.setText(f"{count(len(runs), 'run')} to wake" if runs else "No match" if query else "Nobody sleeps")
        empty = not (runs or query or self._hub.roster.get(self._chosen))
        self._both.setVisible(not empty)
        self._none.setVisible(empty)
        self.list.viewport().update()
        self.service.address_of(self._chosen)
        self.detail.present(self._hub.roster.get(self._chosen))

    def _choose(self) -> None:
        if not self._syncing and (chosen := self.list.selectedIndexes()):
            run = self.model.runs[chosen[0].row()]
            self._chosen = run.id
            self.service.address_of(run.id)
            self.detail.present(run)

    def _jump(self, run_id: str) -> None:
        self.hide()
        self._hub.open(run_id)
        bring_forward(self._main)

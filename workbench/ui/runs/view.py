"""All runs of the home, newest first, each with its forks under it."""

import time
from pathlib import PurePath

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListView, QMenu, QWidget

from workbench.client.describe import cost_words
from workbench.core.summary import Summary
from workbench.core.text import count, one_line
from workbench.ui.actions import Actions
from workbench.ui.agenda.times import short
from workbench.ui.hub import Hub
from workbench.ui.looks import Look, run_look
from workbench.ui.runs.family import family_order, fork_title, without_trials
from workbench.ui.runs.jobs import JobRuns
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.rows import ROW, Index, Row, dress
from workbench.ui.widgets.text import SMALL, Label, Prose, caption, tip

_TOP = QModelIndex()
_DEEPEST, _FEW = 3, 20
_UNREADABLE = Look("alert", "Cannot be opened", "bad")


class RunsModel(QAbstractListModel):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self._hub = hub
        self.runs: list[Summary] = []
        self._listed: list[Summary] = []  # the same, in the hub's order
        self._places: dict[str, tuple[Summary, int]] = {}

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.runs)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        run = self.runs[index.row()]
        if role == ROW:
            return self._row(run)
        if role == Qt.ItemDataRole.DisplayRole:
            return run.title
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self._row(run).spoken
        if role == Qt.ItemDataRole.ToolTipRole:
            started = time.strftime("%d %b %Y, %H:%M", time.localtime(run.created_at))
            return tip(f"{run.title}\n\n{run.workspace}\nRun {run.id}, started {started}, {cost_words(run.usage)}")
        return None

    def update(self, runs: list[Summary]) -> int:
        """Returns how many rows came in at the top."""
        listed, self._listed = self._listed, runs
        if len(runs) == len(listed):  # a working run changes many times a second, maybe among thousands of sleepers
            changed = [(old, new) for old, new in zip(listed, runs, strict=True) if old is not new]
            if len(changed) <= _FEW and all(old.id == new.id for old, new in changed):
                for _, run in changed:
                    self._replace(run)
                return 0
        self._places = {run.id: (run, depth) for run, depth in family_order(runs)}
        runs = [run for run, _ in self._places.values()]
        added = len(runs) - len(self.runs)
        if added < 0 or [run.id for run in runs[added:]] != [run.id for run in self.runs]:
            self.beginResetModel()
            self.runs = runs
            self.endResetModel()
            return 0
        if added:
            self.beginInsertRows(_TOP, 0, added - 1)
        self.runs = runs
        if added:
            self.endInsertRows()
        if runs:
            self.dataChanged.emit(self.index(0), self.index(len(runs) - 1))
        return added

    def _replace(self, run: Summary) -> None:
        place = next(place for place, other in enumerate(self.runs) if other.id == run.id)
        self.runs[place], self._places[run.id] = run, (run, self._places[run.id][1])
        self.dataChanged.emit(self.index(place), self.index(place))

    def _row(self, run: Summary) -> Row:
        if run.id in self._hub.unreadable:
            return Row(run.title, _UNREADABLE)
        where = "scripted" if run.scripted else PurePath(run.workspace).name
        day = time.localtime(run.created_at)
        when = time.strftime("%H:%M" if day[:3] == time.localtime()[:3] else "%d %b", day)
        details = [where, when] if where else [when]  # an import may name no folder
        if run.status == "sleeping" and run.alarm is not None:
            details = [f"until {short(run.alarm)}", where]
        if run.trial:
            title = one_line(f"Trial: {run.trial.task}, repeat {run.trial.repeat}")
            return Row(title, run_look(run), " · ".join(details if run.scripted else [when]))
        if run.parent not in self._places or run.id not in self._places:
            return Row(run.title, run_look(run), " · ".join(details), unread=run.unread)
        title, depth = fork_title(run, self._places[run.parent][0]), min(self._places[run.id][1], _DEEPEST)
        details = [part for part in details if run.scripted or part is not where]  # the title names the folder
        return Row(title, run_look(run), " · ".join(details), depth, run.unread)


class RunsPanel(QWidget):
    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__()
        self._hub, self._book, self._syncing = hub, actions, False
        self.model = RunsModel(hub, self)
        self.list = QListView()
        dress(self.list, "Runs")
        self.list.setUniformItemSizes(True)
        self.list.setModel(self.model)
        self.list.selectionModel().selectionChanged.connect(self._chosen)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._open_menu)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.list)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        delete.activated.connect(actions["delete"].trigger)
        self._count = Label("", "quiet", SMALL)
        self._none = boxed(column(Prose("Runs that you start appear here.", "quiet"), margins=(14, 0, 14, 0)))
        self.asleep = Button("", actions["agenda"].trigger, "link")
        self.asleep.setFont(ui_font(SMALL))
        self.asleep.setToolTip(actions["agenda"].toolTip())
        self.asleep.hide()
        header = row(caption("Runs"), None, self.asleep, self._count, margins=(14, 11, 14, 7))
        self.trials = Button("", actions["experiments"].trigger, "link")
        self.trials.setFont(ui_font(SMALL))
        self._folded = boxed(row(self.trials, None, margins=(10, 0, 10, 4)))
        self._folded.hide()
        self.setLayout(column(header, self._folded, self._none, self.list, gap=0, grow=self.list))
        self._jobs = JobRuns(hub, self)
        self._jobs.changed.connect(self._show)
        hub.runs_changed.connect(self._show)

    def _show(self) -> None:
        runs, bar = without_trials(self._hub.runs, self._hub.selected, self._jobs.ids), self.list.verticalScrollBar()
        scrolled, self._syncing = bar.value(), True
        added = self.model.update(runs)
        runs = self.model.runs
        if scrolled:
            self.list.doItemsLayout()
            bar.setValue(scrolled + added * self.list.sizeHintForRow(0))
        place = next((place for place, run in enumerate(runs) if run.id == self._hub.selected), None)
        if place is None:
            self.list.clearSelection()
        elif not self.list.selectionModel().isSelected(self.model.index(place)):
            self.list.setCurrentIndex(self.model.index(place))
        self._syncing = False
        self.list.viewport().update()  # a row also tells whether its run can be opened
        self._count.setText(f"{len(runs):,}" if runs else "")
        self._none.setVisible(not self._hub.runs)
        trials = sum(run.trial is not None or run.id in self._jobs.ids for run in self._hub.runs)
        self.trials.setText(f"{count(trials, 'run')} in Experiments")
        self._folded.setVisible(trials > 0)
        asleep = sum(run.status == "sleeping" for run in runs)
        self.asleep.setText(f"{asleep:,} asleep")
        self.asleep.setVisible(asleep > 0)

    def _open_menu(self, at: QPoint) -> None:
        if (index := self.list.indexAt(at)).isValid():
            self.list.setCurrentIndex(index)
            self._book.refresh()
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(
                [
                    self._book[name]
                    for name in ("fork", "compare", "apply", "export", "copy_id", "copy_folder", "delete")
                ]
            )
            menu.popup(self.list.viewport().mapToGlobal(at))

    def _chosen(self) -> None:
        if not self._syncing and (chosen := self.list.selectedIndexes()):
            self._hub.open(self.model.runs[chosen[0].row()].id)

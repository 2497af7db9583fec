"""All runs of the home, newest first, each with its forks under it."""

from PySide6.QtCore import QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListView, QMenu, QWidget

from workbench.core.text import count
from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.runs.family import without_trials
from workbench.ui.runs.filter import WORTHWHILE, RunFilter
from workbench.ui.runs.jobs import JobRuns
from workbench.ui.runs.model import RunsModel
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.rows import dress
from workbench.ui.widgets.text import SMALL, Label, Prose, caption

_FEWEST_LINES = 9  # about three rows: a filter must not crowd out what it finds
_IN_MENU = ("fork", "compare", "apply", "export", "copy_id", "copy_folder", "relocate", "delete")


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
        self.filter = RunFilter()
        self.filter.hide()
        self.filter.changed.connect(self._show)
        self.filter.left.connect(self._enter_list)
        show_all = Button("Show all", self.filter.clear, "link")
        self._no_match = boxed(row(Label("No run matches.", "quiet"), show_all, None, margins=(14, 2, 10, 0)))
        self._no_match.hide()
        parts = header, self.filter, self._folded, self._none, self._no_match, self.list
        self.setLayout(column(*parts, gap=0, grow=self.list))
        self.setTabOrder(self.filter.text, self.filter.status)
        self.setTabOrder(self.filter.status, self.list)
        self._jobs = JobRuns(hub, self)
        self._jobs.changed.connect(self._show)
        hub.runs_changed.connect(self._show)

    def _show(self) -> None:
        entries = self._hub.roster.entries
        runs, bar = without_trials(entries, self._hub.selected, self._jobs.ids), self.list.verticalScrollBar()
        scrolled, self._syncing = bar.value(), True
        added = self.model.update(self.filter.apply(runs))
        if scrolled and added:
            self.list.doItemsLayout()
            bar.setValue(scrolled + added * self.list.sizeHintForRow(0))
        place = self.model.places.get(self._hub.selected or "")
        if place is None:
            self.list.clearSelection()
        elif not self.list.selectionModel().isSelected(self.model.index(place)):
            self.list.setCurrentIndex(self.model.index(place))
        self._syncing = False
        self.list.viewport().update()  # a row also tells whether its run can be opened
        found = f"{len(self.model.runs):,} of " if self.filter.narrows else ""
        self._count.setText(f"{found}{len(runs):,}" if runs else "")
        self.filter.setVisible(len(runs) >= WORTHWHILE or self.filter.narrows)
        self.list.setMinimumHeight(0 if self.filter.isHidden() else _FEWEST_LINES * self.fontMetrics().height())
        self._no_match.setVisible(self.filter.narrows and not self.model.runs)
        self._none.setVisible(not self._hub.runs and not self._hub.newer_home)
        trials = sum(entry.trial or entry.id in self._jobs.ids for entry in entries)
        self.trials.setText(f"{count(trials, 'run')} in Experiments")
        self._folded.setVisible(trials > 0)
        asleep = sum(run.status == "sleeping" for run in runs)
        self.asleep.setText(f"{asleep:,} asleep")
        self.asleep.setVisible(asleep > 0 and not self.filter.narrows)

    def _enter_list(self) -> None:
        self.list.setFocus()
        if self.model.runs and not self.list.selectedIndexes():
            self.list.setCurrentIndex(self.model.index(0))
            self.list.selectionModel().select(self.model.index(0), QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _open_menu(self, at: QPoint) -> None:
        if (index := self.list.indexAt(at)).isValid():
            self.list.setCurrentIndex(index)
            self._book.refresh()
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions([self._book[name] for name in _IN_MENU])
            menu.popup(self.list.viewport().mapToGlobal(at))

    def _chosen(self) -> None:
        if not self._syncing and (chosen := self.list.selectedIndexes()):
            self._hub.open(self.model.runs[chosen[0].row()].id)

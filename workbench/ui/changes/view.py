"""The files that changed in the whole run, a round or a step, or between two events, and their diffs."""

from pathlib import PurePosixPath

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.core.results import FileChange
from workbench.core.text import count, one_line
from workbench.ui.changes.files import change_look, load_diff
from workbench.ui.changes.scope import Scope, ScopePicker
from workbench.ui.diff.view import DiffView
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, Tasks, in_thread
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.layout import boxed, column
from workbench.ui.widgets.rows import ROW, Row, dress
from workbench.ui.widgets.text import SMALL, Elided, tip

_MOST_FILES = 2000


class ChangesPanel(Panel):
    def __init__(self) -> None:
        super().__init__("Changes")
        self.listed: list[FileChange] = []
        self._trees: tuple[str, str] | None = None
        self._loaded: tuple[Scope, int, str | None] | None = None  # with the round and the snapshot at the cursor
        self._wanted_path = ""
        self._listing, self._diffing = Reload(self, self._load), Tasks(self)
        self.scope, self.count = ScopePicker(), Elided("", "quiet", SMALL)
        self.scope.changed.connect(self.refresh)
        self.files, self.diff = QListWidget(), DiffView()
        dress(self.files, "Changed files")
        self.files.setUniformItemSizes(True)
        self.files.currentRowChanged.connect(self._show_diff)
        side = boxed(column(column(self.scope, self.count, margins=(10, 10, 10, 6)), self.files, gap=0))
        self.setLayout(column(split(Qt.Orientation.Horizontal, side, self.diff, sizes=[180, 460], grow=self.diff)))

    def compare(self, first: int, last: int, path: str = "") -> None:
        self._wanted_path, self._loaded = path, None
        self.scope.choose_range(first, last)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def clear(self) -> None:
        self._listing.cancel()
        self._loaded = None
        self.scope.choice.setCurrentIndex(0)
        self._list(None, [], "Comparing…")

    def present(self, session: RunSession) -> None:
        self.scope.offer_rounds(session.present.state.round)
        if self.isVisible():
            self._listing.request()

    async def _load(self) -> None:
        session, scope = self.session, self.scope.scope
        if session is None or (wanted := (scope, session.state.round, session.state.tree)) == self._loaded:
            return
        run, state = session.run, session.state
        try:
            trees = await in_thread(lambda: scope.trees(run, state))
            changes = await in_thread(lambda: run.changes(*trees)) if trees else []
        except MENDABLE as error:
            self._loaded = None
            self._list(None, [], str(error))
            return
        self._loaded = wanted
        self._list(trees, changes, scope.if_none(state))
        if scope == self.scope.scope:
            paths = [change.path for change in self.listed]
            if self._wanted_path in paths:
                self.files.setCurrentRow(paths.index(self._wanted_path))
            self._wanted_path = ""

    def _list(self, trees: tuple[str, str] | None, changes: list[FileChange], if_none: str) -> None:
        shown, place = changes[:_MOST_FILES], self.files.currentRow()
        chosen = self.listed[place].path if place >= 0 else None
        self._trees = trees
        if shown != self.listed:
            self.listed, scrolled = shown, self.files.verticalScrollBar().value()
            self.files.blockSignals(True)
            self.files.clear()
            for change in shown:
                self.files.addItem(_item(change))
            self.files.setCurrentRow(next((i for i, change in enumerate(shown) if change.path == chosen), 0))
            self.files.blockSignals(False)
            self.files.doItemsLayout()
            self.files.verticalScrollBar().setValue(scrolled)
        known = not (self.session and self.session.present.state.foreign_record)
        total = count(len(changes), "changed file") if known else ""
        self.count.setText(f"First {len(shown):,} of {total}" if len(shown) < len(changes) else total)
        self._show_diff()
        if not shown:
            self.diff.show_message(if_none)

    def _show_diff(self) -> None:
        self._diffing.cancel()
        if self.session and self._trees and (place := self.files.currentRow()) >= 0:
            self._diffing.spawn(load_diff(self.diff, self.session.run, self._trees, self.listed[place].path))


def _item(change: FileChange) -> QListWidgetItem:
    path, item = PurePosixPath(change.path), QListWidgetItem(change.path)
    shown = Row(one_line(path.name, 200), change_look(change), one_line(change.path.rpartition("/")[0], 200))
    item.setData(ROW, shown)
    item.setData(Qt.ItemDataRole.AccessibleTextRole, shown.spoken)
    item.setToolTip(tip(change.path))
    return item

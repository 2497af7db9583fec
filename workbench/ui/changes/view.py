"""The files that changed in the whole run, a round or a step, or between two events, and their diffs."""

from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.client import Run
from workbench.core.results import FileChange
from workbench.core.state import State
from workbench.core.text import count, one_line
from workbench.ui.ahead import AheadPanel
from workbench.ui.changes.files import change_look, load_diff
from workbench.ui.changes.scope import Scope, ScopePicker
from workbench.ui.diff.view import DiffView
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, Tasks, in_thread
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.layout import boxed, column
from workbench.ui.widgets.rows import ROW, Row, dress
from workbench.ui.widgets.text import SMALL, Elided, tip

_MOST_FILES = 2000


class _Found(NamedTuple):
    scope: Scope
    trees: tuple[str, str] | None
    changes: list[FileChange]
    diffs: dict[str, str]  # by path; only of the file that is likely to be shown


class ChangesPanel(AheadPanel[_Found | None]):
    def __init__(self) -> None:
        super().__init__("Changes")
        self.listed: list[FileChange] = []
        self._trees: tuple[str, str] | None = None
        self._loaded: tuple[Scope, int, str | None] | None = None  # with the round and the snapshot at the cursor
        self._wanted_path = self._chosen = ""
        self._diffs: dict[str, str] = {}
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

    def clear(self) -> None:
        self._listing.cancel()
        self._loaded = None
        self.scope.choice.setCurrentIndex(0)
        self._list(None, [], "Comparing…")

    def present(self, session: RunSession) -> None:
        self.scope.offer_rounds(session.present.state.round)
        if not self.isVisible():
            return
        self._ahead.read = partial(self._read, scope := self.scope.scope)
        if (found := self._ahead.take(session)) and found.scope == scope:
            self._listing.cancel()
            self._show(session.state, found)
        else:
            self._listing.request()

    def _read(self, scope: Scope, run: Run, state: State) -> _Found | None:
        """Off the window's thread. Nothing, if that is shown already."""
        if (scope, state.round, state.tree) == self._loaded:
            return None
        changes = run.changes(*trees) if (trees := scope.trees(run, state)) else []
        paths, diffs = [change.path for change in changes], {}
        if trees and paths:
            path = chosen if (chosen := self._chosen) in paths else paths[0]
            with suppress(*MENDABLE):  # the list is still of use, and `load_diff` reports it
                diffs[path] = run.diff(*trees, path)
        return _Found(scope, trees, changes, diffs)

    async def _load(self) -> None:
        session, scope = self.session, self.scope.scope
        if session is None or (scope, session.state.round, session.state.tree) == self._loaded:
            return
        run, state = session.run, session.state
        try:
            found = await in_thread(lambda: self._read(scope, run, state))
        except MENDABLE as error:
            self._loaded = None
            self._list(None, [], str(error))
            return
        if found:
            self._show(state, found)

    def _show(self, state: State, found: _Found) -> None:
        self._loaded, self._diffs = (found.scope, state.round, state.tree), found.diffs
        self._list(found.trees, found.changes, found.scope.if_none(state))
        if found.scope == self.scope.scope:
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
            self._chosen = path = self.listed[place].path
            if text := self._diffs.get(path):
                self.diff.show_diff(text)
            else:
                self._diffing.spawn(load_diff(self.diff, self.session.run, self._trees, path))


def _item(change: FileChange) -> QListWidgetItem:
    path, item = PurePosixPath(change.path), QListWidgetItem(change.path)
    shown = Row(one_line(path.name, 200), change_look(change), one_line(change.path.rpartition("/")[0], 200))
    item.setData(ROW, shown)
    item.setData(Qt.ItemDataRole.AccessibleTextRole, shown.spoken)
    item.setToolTip(tip(change.path))
    return item

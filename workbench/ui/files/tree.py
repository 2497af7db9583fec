"""The folders of a snapshot. Only those that are open are read."""

from collections.abc import Collection
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from workbench.store.objects import ObjectStore
from workbench.ui.icons import icon
from workbench.ui.theme import theme
from workbench.ui.widgets.text import tip
from workbench.workspace.snapshotting import trees

_MOST_IN_A_FOLDER = 2000
_PATH = Qt.ItemDataRole.UserRole


class Item(NamedTuple):
    path: str
    folder: bool
    change: str  # since the run's start: "added", "modified" or ""


def read_items(objects: ObjectStore, tree: str, first: str, opened: Collection[str], folder: str = "") -> list[Item]:
    """Each folder before what it holds, and before the files beside it."""
    now, then = (trees.children(objects, trees.find(objects, each, folder)) for each in (tree, first))
    names = sorted(now, key=lambda name: (now[name].kind not in ("folder", "rebuildable"), name.casefold()))
    items: list[Item] = []
    for place, name in enumerate(names):
        path, entry = f"{folder}/{trees.shown(name)}".lstrip("/"), now[name]
        change = "added" if name not in then else "modified" if then[name] != entry else ""
        if place < _MOST_IN_A_FOLDER or path in opened:
            items.append(Item(path, entry.kind == "folder", change))
            if entry.kind == "folder" and path in opened:
                items += read_items(objects, tree, first, opened, path)
    if len(names) > _MOST_IN_A_FOLDER:
        items.append(Item(f"{folder}/".lstrip("/"), False, f"{len(names) - _MOST_IN_A_FOLDER:,} more are not listed"))
    return items


class FileTree(QTreeWidget):
    chosen = Signal(str)
    opened_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.opened: set[str] = set()
        self.rows: dict[str, QTreeWidgetItem] = {}
        self._items: list[Item] = []
        self.setAccessibleName("Files at the cursor")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setFrameShape(QTreeWidget.Shape.NoFrame)
        self.setProperty("kind", "clear")
        self.itemExpanded.connect(lambda row: self._set_open(row, True))
        self.itemCollapsed.connect(lambda row: self._set_open(row, False))
        self.currentItemChanged.connect(self._choose)

    def list_items(self, items: list[Item], current: str) -> None:
        self.blockSignals(True)
        if items != self._items:
            row, scrolled = self.currentItem(), self.verticalScrollBar().value()
            if row and row.childIndicatorPolicy() == row.ChildIndicatorPolicy.ShowIndicator:
                current = row.data(0, _PATH)  # the keyboard stays on the folder that it opened
            self.clear()
            self._items, self.rows = items, {}
            for item in items:
                self._add(item)
            self._tint()
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            if current in self.rows:
                self.setCurrentItem(self.rows[current])
        self.blockSignals(False)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "_items"):
            self._tint()

    def _add(self, item: Item) -> None:
        folder, _, name = item.path.rpartition("/")
        row = QTreeWidgetItem(self.rows.get(folder) or self.invisibleRootItem(), [trees.label(name) or item.change])
        row.setData(0, _PATH, item.path)
        row.setDisabled(not name)
        told = f"{item.path}, {item.change} in this run" if item.change and name else item.path
        row.setToolTip(0, tip(told))
        row.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, told)
        if item.folder:
            row.setChildIndicatorPolicy(row.ChildIndicatorPolicy.ShowIndicator)
            row.setExpanded(item.path in self.opened)
        if name:
            self.rows[item.path] = row

    def _tint(self) -> None:
        colors = theme()
        looks = {"added": ("plus", colors.good), "modified": ("edit", colors.accent)}
        for item in self._items:
            if row := self.rows.get(item.path):
                glyph, ink = looks.get(item.change, ("file", None))
                row.setIcon(0, icon("folder" if item.folder else glyph, ink or colors.muted))
                row.setForeground(0, ink or colors.text)

    def _set_open(self, row: QTreeWidgetItem, wanted: bool) -> None:
        (self.opened.add if wanted else self.opened.discard)(row.data(0, _PATH))
        self.opened_changed.emit()

    def _choose(self, row: QTreeWidgetItem | None) -> None:
        if row and row.childIndicatorPolicy() != row.ChildIndicatorPolicy.ShowIndicator:
            self.chosen.emit(row.data(0, _PATH))

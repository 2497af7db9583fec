"""The list of shortcuts."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from workbench.ui.actions import Actions, entries_by_menu
from workbench.ui.palette.matching import scorer
from workbench.ui.palette.offers import Offer
from workbench.ui.palette.rows import Finder
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row

_OUTSIDE_MENUS = (
    ("Message", "Send the message", "Enter"),
    ("Message", "Start a new line", "Shift+Enter"),
    ("Form", "Submit a form", "Ctrl+Enter"),
    ("Runs", "Delete the chosen run", "Del"),
    ("Search", "Close the search", "Esc"),
)


class Shortcuts(QDialog):
    def __init__(self, actions: Actions, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._all = list(_shortcuts(actions))
        self.finder = Finder("Search by action or by key", self._find)
        close = row(None, Button("Close", self.reject))
        self.setLayout(column(self.finder, close, margins=(14, 14, 14, 12), grow=self.finder))
        self.resize(600, min(600, parent.height() - 60))

    def _find(self, query: str) -> list[Offer]:
        score = scorer(query)
        found = [(score(f"{each.title} {each.keys} {each.group}".casefold()), each) for each in self._all]
        return [each for points, each in sorted(found, key=lambda pair: pair[0] or 0) if points is not None]


def _shortcuts(actions: Actions) -> Iterator[Offer]:
    for menu, entry in entries_by_menu():
        action = actions[entry.name]
        if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
            where = "in the plan" if action.shortcutContext() == Qt.ShortcutContext.WidgetShortcut else ""
            yield Offer(entry.name, menu, entry.label.rstrip("…"), action.trigger, where, keys)
    for group, title, keys in _OUTSIDE_MENUS:
        yield Offer("", group, title, tuple, keys=keys)

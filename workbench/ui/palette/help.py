"""The list of shortcuts, and About."""

import platform
from collections.abc import Iterator
from importlib import metadata

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QDialog, QWidget

from workbench.store.home import Home
from workbench.ui.actions import Actions, entries_by_menu
from workbench.ui.palette.matching import scorer
from workbench.ui.palette.offers import Offer
from workbench.ui.palette.rows import Finder
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import Label, Prose, code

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


class About(QDialog):
    def __init__(self, name: str, home: Home, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"About {name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        about = metadata.metadata("horizon-workbench")
        facts = (
            f"Version {about['Version']}\nPython {platform.python_version()}, Qt {qVersion()}\n"
            f"{platform.system()} {platform.release()}, {platform.machine()}\nData in {home.root}"
        )
        title = row(Glyph("app", size=40), Label(name, scale=TITLE, bold=True), None, gap=12)
        copy = Button("Copy these details", lambda: QGuiApplication.clipboard().setText(facts))
        buttons = row(copy, None, Button("Close", self.reject, "primary"))
        self.setLayout(column(title, Prose(about["Summary"]), code(facts), buttons, gap=12, margins=(20, 18, 20, 16)))
        self.resize(440, self.heightForWidth(440))

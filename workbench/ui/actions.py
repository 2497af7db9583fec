"""The one registry of what a person can do. Menus, toolbar, shortcuts and banners are all made from it."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow

from workbench.ui.menus import debug, file, help, plan, run, travel, view
from workbench.ui.menus.entry import Entry, Menu, always

if TYPE_CHECKING:
    from workbench.ui.hub import Hub

BOOK: dict[str, Menu] = {
    "&File": file.MENU,
    "&Run": run.MENU,
    "&Debug": debug.MENU,
    "&Plan": plan.MENU,
    "&Go": travel.MENU,
    "&View": view.MENU,
    "&Help": help.MENU,
}


def entries() -> Iterator[Entry]:
    return (entry for groups in BOOK.values() for group in groups for entry in group)


def entries_by_menu() -> Iterator[tuple[str, Entry]]:
    return ((title.replace("&", ""), entry) for title, groups in BOOK.items() for group in groups for entry in group)


class Actions:
    def __init__(self, window: QMainWindow) -> None:
        self.hub: Hub | None = None  # it comes after the first paint
        self._actions = {entry.name: _action(entry, window) for entry in entries()}
        self.unbound = set(self._actions)
        for title, groups in BOOK.items():
            menu = window.menuBar().addMenu(title)
            for group in groups:
                menu.addSeparator()  # Qt shows none at the top
                menu.addActions([self[entry.name] for entry in group])

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def bind(self, handlers: Mapping[str, Callable[[], object]]) -> None:
        """The window and each panel bind the actions that are theirs."""
        for name, handler in handlers.items():
            self.unbound.remove(name)
            self[name].triggered.connect(lambda _=False, handler=handler: handler())

    def refresh(self) -> None:
        for entry in entries():
            self[entry.name].setEnabled(entry.enabled(self.hub) if self.hub else entry.enabled is always)


def _action(entry: Entry, window: QMainWindow) -> QAction:
    action = QAction(entry.label, window)
    action.setIconText(entry.label.rstrip("…"))
    action.setCheckable(entry.checkable)
    action.setIconVisibleInMenu(False)
    action.setShortcut(QKeySequence(entry.keys))
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(f"{entry.hint or entry.label} ({keys})" if keys else entry.hint)
    return action

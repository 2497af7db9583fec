"""The docks and the first page, as the first paint shows them. `Panes` then puts the panels in."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget

from workbench.ui.actions import Actions
from workbench.ui.frame.dock import Dock
from workbench.ui.frame.docks import Docks
from workbench.ui.menus.view import PANELS
from workbench.ui.welcome.view import Welcome
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import Label


class Stage(QMainWindow):
    def __init__(self, actions: Actions, parent: QMainWindow) -> None:
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Widget)
        self._book = actions
        self.pages, self.welcome = QStackedWidget(), Welcome(actions)
        self.pages.addWidget(boxed(column(None, row(None, Label("Opening the run…", "quiet"), None), None)))
        self.pages.addWidget(self.welcome)
        self.centre = column(self.pages)  # its widget stays, or the docks would spread into its room
        self.setCentralWidget(boxed(self.centre, "surface"))
        docks = [
            Dock("Runs", 190),
            Dock("Plan", 190),
            Dock("Search", 190),
            Dock("Evidence", 270),
            Dock("Budget", 270, snug=144),
            Dock("Timeline", 600, snug=118, grip=True),
        ]
        self.docks = Docks(self, actions, docks)

    def expect(self, *, run: bool) -> None:
        """So that nothing moves when the panels come."""
        self.pages.setCurrentIndex(0 if run else 1)
        self.docks.set_run_open(run)

    def createPopupMenu(self) -> QMenu:
        menu = QMenu(self)
        menu.addActions([self._book[entry.name] for entry in PANELS])
        return menu

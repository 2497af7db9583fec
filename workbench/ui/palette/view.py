"""Type a few letters, and Enter does it."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.ui.hub import Hub
from workbench.ui.palette.offers import Offers
from workbench.ui.palette.rows import Finder
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.text import SMALL, Elided

_REMEMBERED = 12
_HOW = "↑ ↓ to choose, Enter to do it, Esc to close"


class Palette(QDialog):
    def __init__(self, hub: Hub, offers: Offers, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._hub = hub
        self.setAccessibleName("Command palette")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.finder = Finder("Type a command, a run, a plan node or a round", offers.find)
        self.hint = Elided(_HOW, "quiet", SMALL)
        foot = row(self.hint, margins=(10, 0, 10, 0))
        self.setLayout(column(self.finder, foot, margins=(10, 10, 10, 8), grow=self.finder))
        self.resize(min(660, window.width() - 40), min(450, window.height() - 90))
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 56)))
        self.finder.field.returnPressed.connect(self._act)
        self.finder.list.clicked.connect(self._act)
        self.finder.list.currentRowChanged.connect(self._explain)
        self.finder.setFocus()

    def _explain(self) -> None:
        offer = self.finder.chosen if self.finder.list.currentRow() >= 0 else None
        self.hint.setText(_HOW if offer is None else (offer.hint or _HOW) if offer.enabled else "Not available now")

    def _act(self) -> None:
        if (offer := self.finder.chosen) is None or not offer.enabled:
            return
        if offer.key and not offer.key.startswith("node:"):  # a node's id means another node in the next run
            preferences = self._hub.preferences
            preferences.recent = list(dict.fromkeys([offer.key, *preferences.recent]))[:_REMEMBERED]
        self.accept()  # first, so that the focus is back where the action expects it
        offer.act()

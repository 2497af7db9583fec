"""The list of the settings' pages."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.client.describe import Tone
from workbench.ui.looks import Look
from workbench.ui.widgets.rows import ROW, Row, dress


class Contents(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        dress(self, "Pages of the settings")
        self.setFixedWidth(236)
        self.rows: list[Row] = []

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scrollTo(self.currentIndex())

    def add(self, title: str, glyph: str, about: str) -> None:
        self.rows.append(Row(title, Look(glyph, about, "quiet")))
        self.addItem(QListWidgetItem())
        self.describe(len(self.rows) - 1, about, "quiet")

    def describe(self, place: int, about: str, tone: Tone) -> None:
        shown, item = self.rows[place], self.item(place)
        self.rows[place] = shown = replace(shown, look=replace(shown.look, word=about, tone=tone))
        item.setData(ROW, shown)
        item.setData(Qt.ItemDataRole.AccessibleTextRole, shown.spoken)

"""The About box."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QWidget

from workbench.store.home import Home
from workbench.system.about import NAME, facts
from workbench.ui.crashes.dialog import open_logs
from workbench.ui.theme import TITLE, mono_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import Label, Prose

_PURPOSE = "A desktop app for supervising AI agents on long jobs. It has no telemetry."
_LICENCES = (
    "Under the MIT licence, with no warranty. It uses Qt and PySide6, © The Qt Company Ltd. and others, under the GNU "
    "Lesser General Public License, version 3. Their source is at code.qt.io, and you may replace them."
)


class About(QDialog):
    def __init__(self, home: Home, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"About {NAME}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        details = f"{facts()}\nData in {home.root}"
        title = row(Glyph("app", size=40), Label(NAME, scale=TITLE, bold=True), None, gap=12)
        copy = Button("Copy these details", lambda: QGuiApplication.clipboard().setText(details))
        logs = Button("Open the logs' folder", lambda: open_logs(home))
        close = Button("Close", self.reject, "primary")
        close.setDefault(True)
        buttons = row(copy, logs, None, close)
        shown = boxed(column(Prose(details, font=mono_font()), margins=(10, 8, 10, 8)), "card")
        parts = title, Prose(_PURPOSE), shown, Prose(_LICENCES, "quiet"), buttons
        self.setLayout(column(*parts, gap=12, margins=(20, 18, 20, 16)))
        close.setFocus()
        self.resize(500, self.heightForWidth(500))

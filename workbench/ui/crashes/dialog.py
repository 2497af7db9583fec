"""Shows a report, and copies exactly what it shows."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from workbench.core.errors import WorkbenchError
from workbench.diagnostics import logs, reports
from workbench.store.home import Home
from workbench.ui.theme import TITLE, mono_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Choice
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.text import Label, Prose

ERROR = ("The window met an error", "Your runs go on: they do not depend on it. If it acts oddly, open it again.")
CRASH = ("The window crashed last time", "Your runs went on: they do not depend on it.")
PRESENT = ("Log and report", "The version, the system and the last lines of the program's own log.")
_PRIVACY = "Nothing is sent. Keys, your user name and your home folder are hidden; read it before you share it."


class ReportDialog(QDialog):
    def __init__(self, words: tuple[str, str], report: str, home: Home, parent: QWidget, last_crash: str = "") -> None:
        super().__init__(parent)
        title, meaning = words
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setModal(QApplication.activeModalWidget() is not None)  # or that one would block it
        self.report = QPlainTextEdit(report)
        self.report.setProperty("kind", "field")
        self.report.setReadOnly(True)
        self.report.setTabChangesFocus(True)
        self.report.setFont(mono_font())
        self.report.setAccessibleName("Report")
        self.note = Label("", "quiet")
        folder = Button("Open the logs' folder", lambda: open_logs(home))
        buttons = row(
            folder, self.note, None, Button("Close", self.reject), Button("Copy report", self._copy, "primary")
        )
        self.which = Choice(("The present", "The last crash"))
        self.which.setAccessibleName("Which report")
        self.which.setMinimumContentsLength(12)
        self.which.currentIndexChanged.connect(lambda place: self._show((report, last_crash)[place]))
        top = row(Label(title, scale=TITLE, bold=True), None, self.which)
        parts = top, Prose(meaning), self.report, Prose(_PRIVACY, "quiet"), buttons
        self.setLayout(column(*parts, gap=10, margins=(20, 18, 20, 16), grow=self.report))
        self.which.setVisible(bool(last_crash))
        self.resize(780, min(560, self.screen().availableSize().height() - 80))

    def _show(self, report: str) -> None:
        self.report.setPlainText(report)
        self.note.clear()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.report.toPlainText())
        self.note.setText("Copied.")


def show_last_words(error: Exception, window: QWidget) -> None:
    """For a launch that fails. It blocks, so it is only for when no loop runs."""
    home = Home.default()
    cause = str(error) if isinstance(error, WorkbenchError) else "Your runs go on: they do not depend on it."
    ReportDialog(("The window cannot go on", cause), reports.report(home, reports.trace_of(error)), home, window).exec()


def open_logs(home: Home) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(logs.folder(home))))

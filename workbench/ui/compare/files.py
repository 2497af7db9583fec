"""The diff from one run's files to another's, a file at a time."""

from PySide6.QtWidgets import QWidget

from workbench.client import Run
from workbench.client.history.comparing import Comparison
from workbench.core.text import one_line
from workbench.ui.changes.files import change_look, load_diff
from workbench.ui.diff.view import DiffView
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.fields import Choice
from workbench.ui.widgets.layout import column

_MOST_FILES = 2000


class FileDiffs(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.files, self.diff, self._tasks = Choice(), DiffView(), Tasks(self)
        self._paths: list[str] = []
        self._source: tuple[Run, tuple[str, str]] | None = None
        self.files.setAccessibleName("Files that differ")
        self.files.activated.connect(self._load)
        self.setLayout(column(column(self.files, margins=(12, 6, 12, 0)), self.diff, gap=0, grow=self.diff))

    def show_comparison(self, run: Run, found: Comparison) -> None:
        source = run, (found.left.state.tree or "", found.right.state.tree or "")
        if source == self._source:
            return
        chosen = self._paths[self.files.currentIndex()] if self._paths else None
        changes, self._source = found.changes[:_MOST_FILES], source
        self._paths = [change.path for change in changes]
        self.files.clear()
        self.files.addItems(
            [f"{one_line(change.path, 200)} ({change_look(change).word.lower()})" for change in changes]
        )
        self.files.setCurrentIndex(self._paths.index(chosen) if chosen in self._paths else 0)
        self.files.setVisible(bool(changes))
        self._load()

    def _load(self) -> None:
        self._tasks.cancel()
        if self._source and self._paths:
            self._tasks.spawn(load_diff(self.diff, *self._source, self._paths[self.files.currentIndex()]))
        else:
            both = self._source and all(self._source[1])
            self.diff.show_message(
                "Their files are the same." if both else "One of them has no snapshot yet. Compare their transcripts."
            )

"""The runs that will go on by themselves, soonest first. Only the rows in view cost anything."""

from operator import attrgetter

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QWidget

from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.ui.agenda.times import ahead, short
from workbench.ui.looks import Look, run_look
from workbench.ui.roster import Listed
from workbench.ui.widgets.rows import ROW, Index, Row
from workbench.ui.widgets.text import tip


class Sleepers(QStringListModel):
    """Qt keeps the count of rows, as in the list of runs."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.runs: list[Summary] = []
        self.ids: list[str] = []

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if not 0 <= index.row() < len(self.runs):
            return None
        run = self.runs[index.row()]
        if role == ROW:
            return _row(run)
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return _row(run).spoken
        return tip(f"{run.title}\n\n{run.detail}") if role == Qt.ItemDataRole.ToolTipRole else None

    def update(self, runs: list[Listed], query: str) -> None:
        found = [entry for entry in runs if entry.alarm is not None]
        for word in query.casefold().split():
            found = [entry for entry in found if word in f"{entry.id} {entry.run.title} {entry.run.detail}".casefold()]
        found.sort(key=attrgetter("alarm"))
        before, self.ids, self.runs = self.ids, [entry.id for entry in found], [entry.run for entry in found]
        if self.ids != before:
            self.setStringList([""] * len(found))


def _row(run: Summary) -> Row:
    look, at = run_look(run), run.alarm or 0
    look = Look(look.icon, f"{short(at)}, {ahead(at)}", look.tone if run.reason else "plain")
    return Row(run.title, look, one_line(run.detail, 200), unread=run.unread)

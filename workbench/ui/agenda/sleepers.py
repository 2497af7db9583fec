"""The runs that will go on by themselves, soonest first. Only the rows in view cost anything."""

from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt
from PySide6.QtWidgets import QWidget

from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.ui.agenda.times import ahead, short
from workbench.ui.looks import Look, run_look
from workbench.ui.widgets.rows import ROW, Index, Row
from workbench.ui.widgets.text import tip

_TOP = QModelIndex()


class Sleepers(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.runs: list[Summary] = []

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.runs)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        run = self.runs[index.row()]
        if role == ROW:
            return _row(run)
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return _row(run).spoken
        return tip(f"{run.title}\n\n{run.detail}") if role == Qt.ItemDataRole.ToolTipRole else None

    def update(self, runs: list[Summary], query: str) -> None:
        found = [run for run in runs if run.alarm is not None]
        for word in query.casefold().split():
            found = [run for run in found if word in f"{run.id} {run.title} {run.detail}".casefold()]
        found.sort(key=lambda run: run.alarm or 0)
        if [run.id for run in found] != [run.id for run in self.runs]:
            self.beginResetModel()
            self.runs = found
            self.endResetModel()
        self.runs = found


def _row(run: Summary) -> Row:
    look, at = run_look(run), run.alarm or 0
    look = Look(look.icon, f"{short(at)}, {ahead(at)}", look.tone if run.reason else "plain")
    return Row(run.title, look, one_line(run.detail, 200), unread=run.unread)

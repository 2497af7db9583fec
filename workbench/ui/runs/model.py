"""The rows of the list of runs."""

import time
from pathlib import PurePath

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QWidget

from workbench.client.describe import cost_words
from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.ui.agenda.times import short
from workbench.ui.hub import Hub
from workbench.ui.looks import Look, run_look
from workbench.ui.roster import Listed
from workbench.ui.runs.family import family_order, fork_title
from workbench.ui.widgets.rows import ROW, Index, Row
from workbench.ui.widgets.text import tip

_DEEPEST = 3
_UNREADABLE = Look("alert", "Cannot be opened", "bad")


class RunsModel(QStringListModel):
    """Qt keeps the count of rows: a view asks for it once a row at each layout, which is slow in Python."""

    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__(parent)
        self._hub = hub
        self.runs: list[Summary] = []
        self._listed: list[Listed] = []  # the same, in the hub's order
        self.places: dict[str, int] = {}  # by run: its row
        self._depths: list[int] = []

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if not 0 <= index.row() < len(self.runs):  # a view may ask while its rows are being replaced
            return None
        run = self.runs[index.row()]
        if role == ROW:
            return self._row(run)
        if role == Qt.ItemDataRole.DisplayRole:
            return run.title
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return self._row(run).spoken
        if role == Qt.ItemDataRole.ToolTipRole:
            started = time.strftime("%d %b %Y, %H:%M", time.localtime(run.created_at))
            about = run.trouble_detail or run.workspace
            return tip(f"{run.title}\n\n{about}\nRun {run.id}, started {started}, {cost_words(run.usage)}")
        return None

    def update(self, runs: list[Listed]) -> int:
        """Returns how many rows came in at the top. The caller repaints."""
        listed, self._listed = self._listed, runs
        if [run.id for run in runs] == [run.id for run in listed]:
            for old, new in zip(listed, runs, strict=True):
                if old is not new:
                    self.runs[self.places[new.id]] = new.run
            return 0
        family = family_order(runs)
        ids, before = [run.id for run, _ in family], list(self.places)
        self.runs, self._depths = [entry.run for entry, _ in family], [depth for _, depth in family]
        self.places = {key: place for place, key in enumerate(ids)}
        if (added := len(ids) - len(before)) < 0 or ids[added:] != before:
            self.setStringList([""] * len(ids))
            return 0
        self.insertRows(0, added)
        return added

    def _row(self, run: Summary) -> Row:
        if run.id in self._hub.unreadable and not run.trouble:
            return Row(run.title, _UNREADABLE)
        if run.trouble:
            return Row(run.title, run_look(run))
        where = "scripted" if run.scripted else PurePath(run.workspace).name
        day = time.localtime(run.created_at)
        when = time.strftime("%H:%M" if day[:3] == time.localtime()[:3] else "%d %b", day)
        details = [where, when] if where else [when]  # an import may name no folder
        if run.status == "sleeping" and run.alarm is not None:
            details = [f"until {short(run.alarm)}", where]
        if run.trial:
            title = one_line(f"Trial: {run.trial.task}, repeat {run.trial.repeat}")
            return Row(title, run_look(run), " · ".join(details if run.scripted else [when]))
        if run.parent not in self.places:
            return Row(run.title, run_look(run), " · ".join(details), unread=run.unread)
        title = fork_title(run, self.runs[self.places[run.parent]])
        depth = min(self._depths[self.places[run.id]], _DEEPEST)
        details = [part for part in details if run.scripted or part is not where]  # the title names the folder
        return Row(title, run_look(run), " · ".join(details), depth, run.unread)

"""Which runs are the trials of imported jobs. Only their experiment knows."""

from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Reload, in_thread


class JobRuns(QObject):
    changed = Signal()

    def __init__(self, hub: Hub, parent: QObject) -> None:
        super().__init__(parent)
        self.ids: frozenset[str] = frozenset()
        self._hub, self._loading = hub, Reload(self, self._load)
        self._known: dict[str, tuple[int | None, list[str]]] = {}  # no stamp: it was run here, so it is read only once
        ticker = QTimer(self, interval=1000)
        ticker.timeout.connect(self._look)
        ticker.start()
        hub.first_listed.connect(self._look)

    def _look(self) -> None:
        if self.ids or any(entry.status == "imported" for entry in self._hub.roster.entries):
            self._loading.request()

    async def _load(self) -> None:
        if (ids := await in_thread(self._read)) != self.ids:
            self.ids = ids
            self.changed.emit()

    def _read(self) -> frozenset[str]:
        from workbench.evaluate.experiments.store import load_experiment

        home, known = self._hub.workbench.home, {}
        for file in home.experiments.glob("*/experiment.json"):
            with suppress(*MENDABLE):  # the Experiments window names what cannot be read
                key, stamp = file.parent.name, file.stat().st_mtime_ns
                if key in self._known and self._known[key][0] in (None, stamp):
                    known[key] = self._known[key]
                else:
                    job = load_experiment(home, key)
                    known[key] = (None, []) if job.setup else (stamp, [trial.run for trial in job.trials if trial.run])
        self._known = known
        return frozenset(run for _, runs in known.values() for run in runs)

"""Reads a home's experiments again and again, at little cost. All of it blocks."""

from contextlib import suppress
from dataclasses import dataclass

from workbench.core.errors import WorkbenchError
from workbench.evaluate.experiments.figures import Figures, by_arm
from workbench.evaluate.experiments.model import Experiment
from workbench.evaluate.experiments.store import load_experiment
from workbench.store.home import Home


@dataclass(frozen=True, eq=False)
class Entry:
    """The same object for as long as the experiment does not change."""

    experiment: Experiment
    arms: list[Figures]


class Shelf:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._known: dict[str, tuple[tuple[int, int], Entry]] = {}

    def read(self) -> tuple[list[Entry], list[str]]:
        """Newest first, and why any others cannot be read."""
        known, problems = {}, []
        for file in self._home.experiments.glob("*/experiment.json"):
            key = file.parent.name
            with suppress(FileNotFoundError):  # it was deleted meanwhile
                found = file.stat()
                try:
                    known[key] = (stamp := (found.st_ino, found.st_mtime_ns)), self._entry(key, stamp)
                except WorkbenchError as error:
                    problems.append(str(error))
        self._known = known
        return sorted((entry for _, entry in known.values()), key=lambda each: -each.experiment.created_at), problems

    def _entry(self, key: str, stamp: tuple[int, int]) -> Entry:
        seen, old = self._known.get(key, (None, None))
        if old and seen == stamp and old.experiment.status not in ("running", "interrupted"):  # those rest on a lock
            return old
        experiment = load_experiment(self._home, key)
        return old if old and old.experiment == experiment else Entry(experiment, by_arm(experiment.trials))

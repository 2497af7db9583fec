"""The runs of a home, sorted into the groups that panels ask for.

Reading one field of thousands of summaries takes milliseconds, and a dozen panels hear of each change. So what they
need of a summary is noted once, and kept for as long as it is the same object.
"""

from dataclasses import dataclass
from functools import cached_property

from workbench.core.summary import Summary


@dataclass(slots=True, eq=False)
class Listed:
    run: Summary
    id: str
    parent: str | None
    status: str
    alarm: float | None
    waiting: bool
    interrupted: bool
    trial: bool
    words: str  # what a filter looks in

    @classmethod
    def of(cls, run: Summary) -> "Listed":
        words = f"{run.id} {run.title} {run.workspace}".casefold()
        flags = run.needs_person, run.interrupted, run.trial is not None
        return cls(run, run.id, run.parent, run.status, run.alarm, *flags, words)


class Roster:
    """Never changes, and may be made on any thread. All its lists are newest first."""

    def __init__(self, runs: list[Summary], before: "Roster | None" = None) -> None:
        known = before._by_object if before else {}
        self.runs = runs
        self.entries: list[Listed] = [
            known.get(key) or Listed.of(run) for key, run in zip(map(id, runs), runs, strict=True)
        ]
        self._by_object: dict[int, Listed] = dict(zip(map(id, runs), self.entries, strict=True))
        self._places = {entry.id: place for place, entry in enumerate(self.entries)}

    def get(self, run_id: str | None) -> Summary | None:
        return self.runs[self._places[run_id]] if run_id in self._places else None

    def with_run(self, run: Summary) -> "Roster":
        """With this summary in the place of its run's."""
        if self.get(run.id) in (None, run):
            return self
        runs = list(self.runs)
        runs[self._places[run.id]] = run
        return Roster(runs, self)

    def changed_since(self, before: "Roster") -> list[Summary]:
        return [entry.run for key, entry in self._by_object.items() if key not in before._by_object]

    @cached_property
    def waiting(self) -> list[Summary]:
        """Those that need the person."""
        return [entry.run for entry in self.entries if entry.waiting]

    @cached_property
    def interrupted(self) -> list[Summary]:
        return [entry.run for entry in self.entries if entry.interrupted]

    @cached_property
    def forks(self) -> list[Summary]:
        return [entry.run for entry in self.entries if entry.parent]

"""Keeps the best try once all are audited, whichever run the window shows by then."""

from contextlib import closing

from PySide6.QtCore import QObject

from workbench.client import Workbench
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Reload


class Referee(QObject):
    def __init__(self, hub: Hub, parent: QObject) -> None:
        super().__init__(parent)
        self._hub = hub
        self.watched: set[str] = set()  # one try of each contest
        self._looking = Reload(self, self._look)
        hub.runs_changed.connect(self._wake)

    def watch(self, member: str) -> None:
        self.watched.add(member)
        self._wake()

    def _wake(self) -> None:
        if self.watched:
            self._looking.request()

    async def _look(self) -> None:
        hub = self._hub
        for member in list(self.watched):
            try:
                over = await hub.call(_judge, hub.workbench, member)
            except MENDABLE as error:
                hub.problem.emit(f"No try was kept. {error}")
                over = True
            if over:
                self.watched.discard(member)


def _judge(workbench: Workbench, member: str) -> bool:
    """Whether the contest is over. If no try passed, or the person has chosen one, it keeps none."""
    from workbench.client.forks import contests

    ranked = contests.standings(workbench, member)
    if not all(standing.settled for standing in ranked):
        return False
    if ranked and ranked[0].passed and not ranked[0].summary.ended and not any(each.kept for each in ranked):
        with closing(workbench.run(ranked[0].summary.id)) as best:
            contests.keep(workbench, best)
    return True

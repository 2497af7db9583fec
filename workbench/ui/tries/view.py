"""The standings of a contest, best first, as its tries work."""

from functools import partial
from pathlib import PurePath

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from workbench.client import Run
from workbench.client.forks import contests
from workbench.client.forks.contests import Standing
from workbench.core.text import count
from workbench.ui.hub import Hub
from workbench.ui.looks import VERIFIED, Look, compact, money, run_look
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import boxed, column, discard, restyle, row
from workbench.ui.widgets.marks import Bar, Glyph, Pill
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Elided, Label, Prose

_FAILED = Look("failed", "Failed its audit", "bad")


class TryCard(QFrame):
    def __init__(self, run_id: str, panel: "TriesPanel", hub: Hub) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self._glyph, self.outcome, self.badge = Glyph("open"), Label(bold=True), Pill()
        self.model, self.figures = Elided(), Elided("", "quiet", SMALL)
        self.open = Button("Open", partial(hub.open, run_id), "link")
        self.compare = Button("Compare", partial(panel.compare_wanted.emit, run_id), "link")
        self.keep = Button("Keep this one", partial(hub.tell, run_id, partial(contests.keep, hub.workbench)))
        self.keep.setToolTip("Stops the other tries")
        top = row(self._glyph, self.outcome, self.badge, self.model, gap=6, grow=self.model)
        words = column(top, row(self.figures, margins=(23, 0, 0, 0)), gap=4)
        self.setLayout(row(words, self.open, self.compare, self.keep, margins=(11, 9, 11, 9), grow=words))

    def present(self, standing: Standing, *, best: bool, decided: bool, is_open: bool) -> None:
        summary, spend = standing.summary, standing.spend
        look = (VERIFIED if standing.passed else _FAILED) if standing.verdict else run_look(summary)
        self._glyph.change(look.icon, look.tone)
        self.outcome.say(look.word, look.tone)
        self.badge.say("Kept" if standing.kept else "Best", "good" if standing.kept else "person")
        self.badge.setVisible(standing.kept or (best and not decided))
        self.model.setText(standing.model)
        figures = [PurePath(summary.workspace).name, money(spend), f"{compact(spend.usage.total)} tokens"]
        figures += [count(standing.failing_checks, "failing check")] if standing.verdict else []
        self.figures.setText(" · ".join(figures))
        for button in (self.open, self.compare, self.keep):
            button.setAccessibleDescription(f"The try in {figures[0]}, by {standing.model}")
        self.keep.setVisible(not decided and not summary.ended)
        self.open.setVisible(not is_open)
        self.compare.setVisible(not is_open)
        restyle(self, "wash", "good" if standing.kept else "")


class TriesPanel(Panel):
    compare_wanted = Signal(str)
    offered = Signal(bool)  # whether the open run has tries, or is one

    def __init__(self, hub: Hub) -> None:
        super().__init__("Tries")
        self._hub = hub
        self.cards: dict[str, TryCard] = {}
        self.headline, self._list = Prose(), column()
        self._working: list[str] = []
        self._bar, self.stop = Bar(), Button("Stop the unfinished tries", self._stop)
        self._progress = boxed(row(self._bar, self.stop, gap=12, grow=self._bar))
        self._progress.hide()
        self.setLayout(column(Scroller(self.headline, self._progress, self._list, gap=10, margins=(16, 14, 16, 14))))
        self._loading = Reload(self, self._load)
        hub.runs_changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._loading.request()

    def clear(self) -> None:
        self._loading.cancel()
        self.headline.say("")
        self._progress.hide()
        while self.cards:
            discard(self.cards.popitem()[1])

    def present(self, session: RunSession) -> None:
        own = session.run.id
        if (
            not (offered := any(run.contest and own in (run.id, run.parent) for run in self._hub.roster.forks))
            and self.cards
        ):
            self.clear()
        if offered or not self.isVisible():  # the list of runs may not hold new tries yet
            self.offered.emit(offered)
        if self.isVisible():
            self._loading.request()

    def _stop(self) -> None:
        for run_id in self._working:
            self._hub.tell(run_id, Run.stop)

    async def _load(self) -> None:
        if not (session := self.session):
            return
        try:
            ranked = await in_thread(lambda: contests.standings(self._hub.workbench, session.run.id))
        except MENDABLE as error:
            self.headline.say(str(error), "bad")
            return
        ids, decided = [each.summary.id for each in ranked], any(each.kept for each in ranked)
        for gone in self.cards.keys() - set(ids):
            discard(self.cards.pop(gone))
        for place, (key, standing) in enumerate(zip(ids, ranked, strict=True)):
            card = self.cards[key] = self.cards.get(key) or TryCard(key, self, self._hub)
            if self._list.indexOf(card) != place:
                self._list.removeWidget(card)
                self._list.insertWidget(place, card)
            card.present(standing, best=not place and standing.passed, decided=decided, is_open=key == session.run.id)
        self._working = [] if decided else [each.summary.id for each in ranked if not each.settled]
        self._bar.fill([(1 - len(self._working) / len(ranked), "person")] if ranked else [])
        self._progress.setVisible(bool(self._working))
        tab_after(self.stop, self._list)
        self.headline.say(_headline(ranked), "plain")


def _headline(ranked: list[Standing]) -> str:
    if not ranked:
        return "This run has no tries. Start some with Best of N… in the Debug menu."
    if any(each.kept for each in ranked):
        return "One try is kept, and the others are stopped. Open it to continue, or to apply it to your folder."
    order = "They are ranked by checks, then verdict, then cost."
    if (settled := sum(each.settled for each in ranked)) < len(ranked):
        return f"{settled} of {len(ranked)} tries are done. {order}"
    return f"All {len(ranked)} tries are done{'' if ranked[0].passed else ', and the best did not pass'}. {order}"

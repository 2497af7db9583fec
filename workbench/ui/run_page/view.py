"""Header, tabs, what was missed, banner, gates, guidance and message box."""

from collections.abc import Generator, Iterator
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QFrame, QWidget

from workbench.client.history.recap import Item
from workbench.ui.actions import Actions
from workbench.ui.away.card import AwayCard
from workbench.ui.away.presence import Presence
from workbench.ui.banner.view import Banner
from workbench.ui.bisect.view import BisectPanel
from workbench.ui.changes.view import ChangesPanel
from workbench.ui.compare.view import ComparePanel
from workbench.ui.desk.view import DeskPanel
from workbench.ui.files.view import FilesPanel
from workbench.ui.gates.view import GatesPanel
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.result.view import ResultPanel
from workbench.ui.run_page.guidance import GuidancePanel
from workbench.ui.run_page.header import Header
from workbench.ui.run_page.message import MessageBox
from workbench.ui.session import RunSession
from workbench.ui.transcript.view import TranscriptView
from workbench.ui.travel.past import PastBar
from workbench.ui.tries.view import TriesPanel
from workbench.ui.widgets.containers import Tabs
from workbench.ui.widgets.layout import column, rule

Page = TypeVar("Page", bound=Panel | TranscriptView)
Part = TypeVar("Part", bound=QWidget)


class RunPage(QFrame):
    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__()
        self._hub, self._actions, self.tabs = hub, actions, Tabs()
        self._pages: dict[str, Panel | TranscriptView] = {}
        self.tabs.setAccessibleName("Views of the run")
        self.tabs.setMinimumHeight(130)  # it gives way before a gate's buttons do
        self._column = column(self.tabs, rule(), gap=0, grow=self.tabs)
        self.setLayout(self._column)

    def build(self) -> Iterator[None]:
        """In steps, between which the window may answer. Each part goes straight to its place: moving it is slow."""
        hub, actions = self._hub, self._actions
        self.transcript = yield from self._tab("transcript", TranscriptView())
        self.desk = yield from self._tab("desk", DeskPanel(hub))
        self.changes = yield from self._tab("changes", ChangesPanel())
        self.files = yield from self._tab("files", FilesPanel())
        self.result = yield from self._tab("result", ResultPanel())
        self.compare = yield from self._tab("compare", ComparePanel(hub))
        self.tries = yield from self._tab("tries", TriesPanel(hub))
        self.bisect = yield from self._tab("bisect", BisectPanel(hub))
        self.header = yield from self._part(Header(hub), 0)
        self.away = yield from self._part(AwayCard(self.tabs.setFocus))
        self.banner = yield from self._part(Banner(hub, actions))
        self.gates = yield from self._part(GatesPanel(hub))
        self.guidance = yield from self._part(GuidancePanel(hub))
        self.message = yield from self._part(MessageBox(hub))
        self.past = yield from self._part(PastBar(actions))
        self.tries.offered.connect(partial(self._offer, self.tries))
        self.desk.offered.connect(partial(self._offer, self.desk))
        self.desk.titled.connect(lambda title: self.tabs.setTabText(self.tabs.indexOf(self.desk), title))
        self.desk.conversing.connect(self.message.set_conversing)
        self.tries.compare_wanted.connect(self._compare_with)
        self.result.all_changes_wanted.connect(actions["changes"].trigger)
        self.presence = Presence(hub, self.away)
        self.away.followed.connect(self._follow)
        self.away.meters_wanted.connect(actions["meters"].trigger)
        self._below = (self.banner, self.gates, self.guidance, self.message, self.past)
        self.parts: tuple[QWidget, ...] = (self.header, self.tabs, self.away, *self._below)

    def _tab(self, name: str, page: Page) -> Generator[None, None, Page]:
        self._pages[name] = page
        self.tabs.addTab(page, name.capitalize())
        yield
        return page

    def _part(self, part: Part, place: int = -1) -> Generator[None, None, Part]:
        self._column.insertWidget(place, part)
        yield
        return part

    def set_session(self, session: RunSession | None) -> None:
        if session:  # before the transcript connects, so that it has its size when it scrolls
            session.reveal.connect(self._reveal)
            session.travelled.connect(lambda: self.message.setVisible(session.live))
        self.message.show()
        has_desk = bool(session and session.present.state.is_long_lived)
        occasional = (self.tries, self.bisect, *(() if has_desk else (self.desk,)))  # these show once they are wanted
        if self.tabs.currentWidget() in occasional:
            self.show_tab("transcript")
        for page in occasional:
            self._offer(page, False)
        for panel in (self.header, *self._below, *self._pages.values()):
            panel.set_session(session)
        self.presence.set_session(session)

    def show_tab(self, name: str) -> None:
        self._offer(self._pages[name], True)
        self.tabs.setCurrentWidget(self._pages[name])

    def _offer(self, page: QWidget, wanted: bool) -> None:
        if self.tabs.isTabVisible(place := self.tabs.indexOf(page)) != wanted:
            self.tabs.setTabVisible(place, wanted)

    def _compare_with(self, run_id: str) -> None:
        self.compare.compare_with(run_id)
        self.show_tab("compare")

    def _follow(self, item: Item) -> None:
        if item.subject in ("ending", "messages"):
            self.show_tab("result" if item.subject == "ending" else "desk")
        elif session := self._hub.session:
            session.reveal.emit(item.seq)
        if item.subject in ("verdict", "regression"):
            self._actions["verdicts" if item.subject == "verdict" else "facts"].trigger()
        elif card := self.gates.stack.cards.get(item.gate or ""):
            card.setFocus()
        elif item.subject == "hold":
            self.banner.setFocus()

    def _reveal(self) -> None:
        self.show_tab("transcript")

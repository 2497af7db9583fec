"""The open run beside another, from where they part. It shows the present of both, wherever the cursor is."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar

from workbench.client.history import comparing
from workbench.client.history.comparing import Comparison
from workbench.core.summary import Summary
from workbench.ui.compare.files import FileDiffs
from workbench.ui.compare.overview import Overview
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.runs.family import kin_first, run_name
from workbench.ui.session import RunSession, read
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.transcript.view import TranscriptView
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Choice
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.text import SMALL, Elided

_ALONE = "Fork this one, try something else there, and see the two side by side."
_MOST_OFFERED = 100


class ComparePanel(Panel):
    fork_wanted = Signal(object, int)

    def __init__(self, hub: Hub) -> None:
        super().__init__("Compare")
        self._hub, self._loading = hub, Reload(self, self._load)
        self.found: Comparison | None = None
        self._sides: list[RunSession] = []  # the other run, then this one
        self._offered: list[tuple[str, str]] = []
        self._wanted: str | None = None
        self._placed = False
        self.others, self.own, self.parting = Choice(), Elided(bold=True), Elided("", "quiet", SMALL)
        self.others.setAccessibleName("Compare with")
        self.others.activated.connect(lambda place: self.compare_with(self._offered[place][0]))
        self.overview, self.files = Overview(), FileDiffs()
        self._fork = Button("Fork this run…", self._want_fork, glyph="branch")
        self._notice = Blank("branch", "There is no other run to compare with", _ALONE, self._fork, snug=True)
        self.transcripts = TranscriptView(), TranscriptView()
        for view, name in zip(self.transcripts, ("The other run", "This run"), strict=True):
            view.setAccessibleName(name)
            view.offers_jump = False  # it would cover much of so small a view
            view.fork_wanted.connect(self.fork_wanted)
        self.views, self._pages, self._problem = (
            QTabBar(),
            QStackedWidget(),
            Blank("alert", "They cannot be compared", ""),
        )
        self.views.setAccessibleName("What to compare")
        self.views.setProperty("kind", "segments")
        self.views.setDrawBase(False)
        both = boxed(row(self.transcripts[0], rule(upright=True), self.transcripts[1], gap=0))
        pages = {"Overview": self.overview, "Transcripts": both, "Files": self.files}
        for title, page in pages.items():
            self.views.addTab(title)
            self._pages.addWidget(page)
        self.views.currentChanged.connect(self._turn_to)
        names = row(self.others, self.own, gap=16)
        for place in (0, 1):
            names.setStretch(place, 1)
        top = column(row(self.views, self.parting, gap=12, grow=self.parting), names, gap=6, margins=(12, 8, 12, 6))
        self._body = boxed(column(top, rule(), self._pages, gap=0, grow=self._pages))
        self._pages.addWidget(self._problem)
        self.setLayout(column(self._notice, self._body, gap=0))
        self._notice.hide()
        hub.runs_changed.connect(self.refresh)

    def compare_with(self, run_id: str) -> None:
        self._wanted = run_id
        self._let_go()
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._let_go()

    def clear(self) -> None:
        self._wanted = None
        self._let_go()
        self.overview.show_comparison(None)

    def present(self, session: RunSession) -> None:
        if not self.isVisible():
            return
        self._offer(session.present.summary)
        self._notice.setVisible(not self._wanted)
        self._body.setVisible(bool(self._wanted))
        if self._wanted:
            if not self._sides:
                self.parting.setText("Reading both runs…")
            self._loading.request()

    def _offer(self, own: Summary) -> None:
        runs = kin_first(self._hub.runs, own)
        offered = [(run.id, run_name(run, own)) for place, run in enumerate(runs) if place < _MOST_OFFERED]
        if offered != self._offered:
            self._offered = offered
            self.others.clear()
            self.others.addItems([name for _, name in offered])
        ids = [key for key, _ in offered]
        if self._wanted not in ids:
            self._let_go()
            self._wanted = next(iter(ids), None)
        if self._wanted and not self.others.view().isVisible():
            self.others.setCurrentIndex(ids.index(self._wanted))
        self.own.setText(run_name(own, own))

    def _want_fork(self) -> None:
        if self.session:
            self.fork_wanted.emit(self.session.run, self.session.seq)

    def _let_go(self) -> None:
        self._loading.cancel()
        for view in self.transcripts:
            view.set_session(None)
        for side in self._sides:
            side.close()
        self._sides, self.found, self._placed = [], None, False

    async def _load(self) -> None:
        session, wanted = self.session, self._wanted
        if not session or not wanted:
            return
        try:
            if not self._sides:
                runs = await in_thread(lambda: self._hub.workbench.run(wanted)), session.run
                self._sides = [*map(RunSession, runs, await in_thread(lambda: [read(run) for run in runs]))]
                for view, side in zip(self.transcripts, self._sides, strict=True):
                    view.set_session(side)
                    side.advanced.connect(self._loading.request)
                    side.start()
            other = self._sides[0].run
            self.found = found = await in_thread(lambda: comparing.compare(other, session.run))
        except (*MENDABLE, ValueError) as error:
            self.overview.show_comparison(None)
            self.parting.setText("")
            self._problem.words.say(f"{error} Choose another run above.")
            self._pages.setCurrentWidget(self._problem)
            return
        self.parting.setText(f"They part after event {found.parted_at}." if found.parted_at else "They share no event.")
        self.views.setTabText(2, f"Files ({len(found.changes):,})")
        self.overview.show_comparison(found)
        self.files.show_comparison(session.run, found)
        self._turn_to(self.views.currentIndex())

    def _turn_to(self, place: int) -> None:
        if self.found or self._pages.currentWidget() is not self._problem:
            self._pages.setCurrentIndex(place)
        if self.found and not self._placed and self.transcripts[0].isVisible():
            self._placed = True
            for view in self.transcripts:
                view.begin_after(self.found.parted_at)

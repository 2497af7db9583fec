"""The run's verdicts, newest first, read from the log a page at a time."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent

from workbench.client import Run
from workbench.core.events import VerdictReached
from workbench.core.state import State
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.verdicts.cards import Brief, BriefCard, VerdictCard
from workbench.ui.verdicts.overrule import ask_to_overrule
from workbench.ui.verdicts.reading import Reading
from workbench.ui.verdicts.rollback import RollbackDialog
from workbench.ui.verdicts.standing import standings
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import boxed, column, discard, row
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Label, Prose

PAGE = 10
_PREPARED = 3
_REST_MILLISECONDS = 400
_MARGINS = 20  # of the scroller, left and right
_IMPORTED = "Nothing in an imported run was verified here. Its own audits, if it has any, are in the transcript."
_NONE_YET = "After each piece of work, the checks run and an auditor judges every criterion."


class VerdictsPanel(Panel):
    all_wanted = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__("Verdicts")
        self._hub = hub
        self.cards: list[VerdictCard] = []
        self.brief: Brief | None = None
        self._node: str | None = None
        self._read, self._least = Reading(), PAGE
        self._ahead: tuple[Reading, Reading] | None = None  # what was known, and what was read from there
        self._spare: list[VerdictCard] = []
        self._behind = False  # it sits out a drag that it cannot be seen in
        self._reload = Reload(self, self._load)
        self._resting = QTimer(self, singleShot=True)
        self._resting.timeout.connect(self._add_card)
        self._scope = Label("", "quiet", SMALL)
        self._filter = boxed(row(self._scope, None, Button("Show all", self.all_wanted.emit, "link")))
        self._brief, self._cards = BriefCard(), column()
        self._note, self._none = Prose("", "quiet"), Blank("verified", "No verdict yet", _NONE_YET)
        self.older = Button("Show earlier verdicts", self._show_older)
        self.scroller = Scroller(self._filter, self._brief, self._cards, self._note, self._none, self.older)
        self.scroller.hold_on(lambda: self.cards)
        self.setLayout(column(self.scroller))
        self._brief.hide()

    def set_session(self, session: RunSession | None) -> None:
        super().set_session(session)
        if session:
            session.read_ahead.append(partial(self._read_ahead, session.run))

    def show_node(self, node_id: str | None) -> None:
        self._start_over(node_id)
        self.refresh()

    def clear(self) -> None:
        self._start_over(None)

    def showEvent(self, event: QShowEvent) -> None:
        if self._behind:
            self.refresh()

    def prepare(self) -> Iterator[None]:
        """Makes the first cards ahead of need, in steps."""
        for _ in range(_PREPARED - len(self._spare) - len(self.cards)):
            yield
            self._put_away([card := self._new_card()])
            self._cards.addWidget(card)
            yield
            card.prepare()
        yield
        self._brief.prepare()

    def present(self, session: RunSession) -> None:
        self._behind = self.covered and not session.live
        if self._behind:
            return
        state = session.state
        working = state.work.contract.node if state.work and state.stage in ("execute", "audit") else None
        node = self._node or working
        brief = Brief.of(state, node) if node in state.plan.nodes else None
        if brief != self.brief:
            self.brief = brief
            if brief:
                self._brief.show_brief(brief)
            self._brief.setVisible(brief is not None)
        ahead, self._ahead = self._ahead, None
        if ahead and ahead[0] is self._read and ahead[1].through == session.seq:
            self._reload.cancel()
            self._show(session, ahead[1])
            return
        if self.cards and self.cards[0].seq > session.seq:  # no verdict may show before its time
            self._reload.cancel()
            self._put_away(self.cards)
            self.cards = []
        self._reload.request()

    def _start_over(self, node_id: str | None) -> None:
        self._reload.cancel()
        self._resting.stop()
        self.scroller.to_top()
        self._put_away(self.cards)
        self.cards, self.brief, self._node, self._read, self._least = [], None, node_id, Reading(), PAGE
        self._scope.setText(f"Plan node {node_id} only")
        self._filter.setVisible(node_id is not None)
        self._note.say("")
        self._none.hide()
        self._brief.hide()
        self.older.hide()

    def _show_older(self) -> None:
        self._least = len(self._read.verdicts) + PAGE
        self._reload.request()

    def _read_ahead(self, run: Run, state: State) -> None:
        if self._behind:
            return
        known = self._read
        with suppress(*MENDABLE):  # `_load` reports it
            self._ahead = known, known.moved(run, self._node, state.seq, PAGE)

    async def _load(self) -> None:
        if not (session := self.session):
            return
        try:
            read = await in_thread(self._read.moved, session.run, self._node, session.seq, self._least)
        except MENDABLE as error:
            self._note.say(str(error), "bad")
            return
        self._show(session, read)

    def _show(self, session: RunSession, read: Reading) -> None:
        before, self._read, seq = self._read, read, read.through
        if seq < before.through:
            self._least = PAGE
            self.scroller.to_top()
        self._arrange(session)
        if read.verdicts != before.verdicts or not session.live or not self._resting.isActive():
            self._resting.start(0 if seq == before.through else _REST_MILLISECONDS)
        none = _IMPORTED if session.present.state.foreign_record else ""
        self._note.say("" if self.cards else "No verdict on this node yet." if self._node else none, "quiet")
        self._none.setVisible(not (self.cards or self._node or none))

    def _add_card(self) -> None:
        """Those below the fold come one by one once the cursor rests, since a page of them would stall a drag."""
        if self.session and len(self.cards) < len(self._read.verdicts):
            self._arrange(self.session, further=1)
            self._resting.start(0)
        else:
            tab_after(self.scroller, self._filter, self._brief, self._cards, self.older)

    def _arrange(self, session: RunSession, further: int = 0) -> None:
        """Cards that are still wanted stay as they are. At least a screenful is shown."""
        records, view = self._read.verdicts, self.scroller.viewport()
        places = {record.seq: place for place, record in enumerate(records)}
        kept = {card.seq: card for card in self.cards if card.seq in places}
        unused = [card for card in self.cards if card.seq not in places]
        if not kept:
            self.scroller.to_top()
        least = max((places[seq] + 1 for seq in kept), default=1) + further
        room = view.height() - (self._brief.heightForWidth(view.width()) if self.brief else 0)
        shown = [(r.seq, r.round, r.event.verdict) for r in records if isinstance(r.event, VerdictReached)]
        self.cards = []
        for verdict, standing in zip(shown, standings(session, shown, self._read.corrections), strict=True):
            if len(self.cards) >= least and room <= 0:
                break
            if not (card := kept.get(verdict[0])):
                card = unused.pop(0) if unused else self._spare.pop(0) if self._spare else self._new_card()
                card.show_verdict(*verdict, session.run)
            card.show_standing(standing)
            if self._cards.indexOf(card) != len(self.cards):
                self._cards.removeWidget(card)
                self._cards.insertWidget(len(self.cards), card)
            card.show()
            self.cards.append(card)
            room -= card.heightForWidth(view.width() - _MARGINS) if room > 0 else 0
        self._put_away(unused)
        self.older.setVisible(self._read.more and len(self.cards) == len(records))

    def _new_card(self) -> VerdictCard:
        card = VerdictCard()
        card.overrule_wanted.connect(partial(self._overrule, card))
        card.rollback_wanted.connect(partial(self._roll_back, card))
        card.reveal_wanted.connect(self._reveal)
        return card

    def _put_away(self, cards: list[VerdictCard]) -> None:
        for card in cards:
            card.hide()
        self._spare[:0] = cards
        while len(self._spare) > PAGE:
            self._cards.removeWidget(card := self._spare.pop())
            discard(card)

    def _reveal(self, seq: int) -> None:
        if self.session:
            self.session.reveal.emit(seq)

    def _overrule(self, card: VerdictCard) -> None:
        if self.session and card.standing and card.standing.offer:
            ask_to_overrule(self._hub, self, self.session, card.seq, card.verdict, card.standing.offer == "accept")

    def _roll_back(self, card: VerdictCard) -> None:
        if self.session:
            RollbackDialog(self._hub, self, self.session, card.round, card.seq).open()

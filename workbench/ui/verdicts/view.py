"""The run's verdicts, newest first, read from the log a page at a time."""

import asyncio
from functools import partial

from PySide6.QtCore import Signal

from workbench.client import Run
from workbench.core.events import Record, VerdictReached
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.verdicts.cards import Brief, VerdictCard, brief_card
from workbench.ui.verdicts.overrule import ask_to_overrule
from workbench.ui.verdicts.rollback import RollbackDialog
from workbench.ui.verdicts.standing import CORRECTIONS, standings
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.layout import boxed, column, discard, empty, row
from workbench.ui.widgets.text import SMALL, Label, Prose

PAGE = 10
_REST_SECONDS = 0.12
_IMPORTED = "Nothing in an imported run was verified here. Its own audits, if it has any, are in the transcript."
_NONE_YET = "No verdict yet. After each piece of work, the checks run and an auditor judges every criterion."


class VerdictsPanel(Panel):
    all_wanted = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__("Verdicts")
        self._hub = hub
        self.cards: list[VerdictCard] = []
        self.brief: Brief | None = None
        self._node: str | None = None
        self._corrections: list[Record] = []
        self._read_through, self._older_wanted = 0, True
        self._shown_at = 0
        self._reload = Reload(self, self._load)
        self._scope = Label("", "quiet", SMALL)
        self._filter = boxed(row(self._scope, None, Button("Show all", self.all_wanted.emit, "link")))
        self._brief, self._cards = column(), column()
        self._note = Prose("", "quiet")
        self.older = Button("Show earlier verdicts", self._show_older)
        self.scroller = Scroller(self._filter, self._brief, self._cards, self._note, self.older)
        self.scroller.hold_on(lambda: self.cards)
        self.setLayout(column(self.scroller))

    def show_node(self, node_id: str | None) -> None:
        self._start_over(node_id)
        self.refresh()

    def clear(self) -> None:
        self._start_over(None)

    def present(self, session: RunSession) -> None:
        state = session.state
        went_back, self._shown_at = session.seq < self._shown_at, session.seq
        if went_back:
            self._rewind(session.seq)
        working = state.work.contract.node if state.work and state.stage in ("execute", "audit") else None
        node = self._node or working
        brief = Brief.of(state, node) if node in state.plan.nodes else None
        if brief != self.brief:
            self.brief = brief
            empty(self._brief)
            if brief:
                self._brief.addWidget(brief_card(brief))
        self._reload.request()

    def _start_over(self, node_id: str | None) -> None:
        self._reload.cancel()
        self.scroller.to_top()
        for card in self.cards:
            discard(card)
        empty(self._brief)
        self.cards, self.brief, self._node, self._corrections = [], None, node_id, []
        self._read_through, self._older_wanted = 0, True
        self._scope.setText(f"Plan node {node_id} only")
        self._filter.setVisible(node_id is not None)
        self._note.say("")
        self.older.hide()

    def _rewind(self, seq: int) -> None:
        """The cards that were there by then stay, so that a drag back does not build them again and again."""
        if not self.cards or self.cards[-1].seq > seq:
            self._start_over(self._node)
            return
        self._reload.cancel()
        self.scroller.to_top()
        while self.cards[0].seq > seq:
            discard(self.cards.pop(0))
        self._corrections = [record for record in self._corrections if record.seq <= seq]
        self._read_through = min(seq, self._read_through)

    def _show_older(self) -> None:
        self._older_wanted = True
        self._reload.request()

    async def _load(self) -> None:
        if not (session := self.session):
            return
        passing = None
        while not self.cards and not session.live and passing != session.seq:  # a page of cards would stall a drag
            passing = session.seq
            await asyncio.sleep(_REST_SECONDS)
        run, node, seq, known = session.run, self._node, session.seq, self._read_through
        try:
            if seq > known:
                corrections = await in_thread(lambda: list(run.log.records(known, kinds=CORRECTIONS, through=seq)))
                newer = await in_thread(lambda: _newest(run, node, known, seq + 1, PAGE + 1)) if known else []
                if len(newer) > PAGE:  # the cursor has leapt ahead
                    self._start_over(node)
                    self.refresh()
                    return
                self._insert(0, newer, session)
                self._corrections += corrections
            self._read_through = seq
            self._show_standings(session)
            if self._older_wanted:
                before = self.cards[-1].seq if self.cards else seq + 1
                older = await in_thread(lambda: _newest(run, node, 0, before, PAGE + 1))
                self._older_wanted = False
                self._insert(len(self.cards), older[:PAGE], session)
                self.older.setVisible(len(older) > PAGE)
                self._show_standings(session)
        except MENDABLE as error:
            self._note.say(str(error), "bad")
            return
        none = _IMPORTED if self.session and self.session.present.state.foreign_record else _NONE_YET
        self._note.say("" if self.cards else "No verdict on this node yet." if node else none, "quiet")

    def _insert(self, place: int, records: list[Record], session: RunSession) -> None:
        for index, record in enumerate(records, place):
            assert isinstance(record.event, VerdictReached)
            card = VerdictCard(record.seq, record.round, record.event.verdict, session.reveal.emit, session.run)
            self._cards.insertWidget(self._cards.indexOf(self.cards[index - 1]) + 1 if index else 0, card)
            self.cards.insert(index, card)
            card.overrule_wanted.connect(partial(self._overrule, card))
            card.rollback_wanted.connect(partial(self._roll_back, card))

    def _show_standings(self, session: RunSession) -> None:
        shown = [(card.seq, card.round, card.verdict) for card in self.cards]
        for card, standing in zip(self.cards, standings(session, shown, self._corrections), strict=True):
            card.show_standing(standing)

    def _overrule(self, card: VerdictCard) -> None:
        if self.session and card.standing and card.standing.offer:
            ask_to_overrule(self._hub, self, self.session, card.seq, card.verdict, card.standing.offer == "accept")

    def _roll_back(self, card: VerdictCard) -> None:
        if self.session:
            RollbackDialog(self._hub, self, self.session, card.round, card.seq).open()


def _newest(run: Run, node: str | None, after: int, before: int, most: int | None) -> list[Record]:
    """Verdicts between two events, newest first."""
    found: list[Record] = []
    kinds = [VerdictReached.kind]
    while before > after + 1 and (page := run.log.before(before, 1 if after else 50, kinds=kinds)):
        for record in reversed(page):
            assert isinstance(record.event, VerdictReached)
            if record.seq > after and node in (None, record.event.verdict.node):
                found.append(record)
            if len(found) == most:
                return found
        before = page[0].seq
    return found

"""What the run knows to be true, and on what evidence."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from workbench.core.commands import Retract
from workbench.core.deciding.checks import live_facts
from workbench.core.listing import is_unconfirmed
from workbench.core.plan import DONE, Criterion
from workbench.core.verdicts import Fact
from workbench.ui.agenda.times import as_of_now
from workbench.ui.facts.constraints import Constraints, ask_for_constraint
from workbench.ui.hub import Hub
from workbench.ui.looks import STALE, UNCONFIRMED, VERIFIED
from workbench.ui.panel import Panel
from workbench.ui.plan.choice import editable
from workbench.ui.session import RunSession
from workbench.ui.theme import ui_font
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.form import AskText
from workbench.ui.widgets.layout import column, discard, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.tabbing import tab_after
from workbench.ui.widgets.text import SMALL, Label, Occasional, Prose, caption, code

PAGE = 30
_WARNINGS = {
    STALE: "It held once, and must be verified again.",
    UNCONFIRMED: "It was verified too long ago to be relied on, until it is checked again.",
}


class FactCard(QFrame):
    def __init__(self, retract: Callable[[Fact], None]) -> None:
        super().__init__()
        self.fact: Fact | None = None
        self.setProperty("kind", "card")
        self.word, self._glyph, self._origin = Label(bold=True), Glyph("verified"), Label("", "quiet", SMALL)
        self._text, self._evidence = Prose(), Prose("", "quiet", ui_font(SMALL))
        self._warning = Occasional(lambda: Prose("", "attention", ui_font(SMALL)))
        self._check = Occasional(lambda: code("", 6))
        header = row(self._glyph, self.word, None, self._origin, gap=6)
        self.retract = Button("Retract…", lambda: retract(self.fact) if self.fact else None, "link")
        self.retract.setFont(ui_font(SMALL))
        parts = (header, self._text, self._warning, self._evidence, self._check, row(None, self.retract))
        self.setLayout(column(*parts, gap=6, margins=(11, 10, 11, 8)))

    def show_fact(self, fact: Fact, unconfirmed: bool) -> None:
        look = STALE if fact.status == "stale" else UNCONFIRMED if unconfirmed else VERIFIED
        if (fact, look.word) == (self.fact, self.word.text()):
            return
        self.fact = fact
        self.setAccessibleName(f"{look.word}: {fact.text}")
        self._glyph.change(look.icon, look.tone)
        self.word.say(look.word, look.tone)
        self._origin.setText(" · ".join(filter(None, (fact.id, fact.node, f"Round {fact.round}"))))
        self._text.say(fact.text)
        self._warning.say(_WARNINGS.get(look, ""))
        self._evidence.say(fact.evidence)
        self._check.say(f"$ {fact.check}" if fact.check else "")


class FactsPanel(Panel):
    titled = Signal(str)

    def __init__(self, hub: Hub) -> None:
        super().__init__("Facts")
        self._hub = hub
        self.cards: dict[str, FactCard] = {}
        self._most = PAGE
        self._spare: list[FactCard] = []  # filling one again is several times as quick as making one
        self._cards = column()
        self._none = Blank("shield", "No facts yet", "What an audit verifies will stand here. A claim never does.")
        self.more = Button("Show more facts", self._show_more)
        self.constraints = Constraints(lambda: ask_for_constraint(hub, self))
        self._scroller = Scroller(
            self.constraints, row(caption("Facts"), margins=(2, 6, 0, 0)), self._cards, self._none, self.more
        )
        self.setLayout(column(self._scroller))

    def clear(self) -> None:
        for card in self.cards.values():
            discard(card)
        self.cards, self._most = {}, PAGE
        self._scroller.to_top()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def present(self, session: RunSession) -> None:
        facts = live_facts(session.state)
        stale = [fact.status for fact in facts].count("stale")
        counts = f"{stale:,} of {len(facts):,} stale" if stale else f"{len(facts):,}"
        self.titled.emit(f"Facts ({counts})" if facts else "Facts")
        if self.isVisible():
            self._show_cards(session, facts)

    def _show_cards(self, session: RunSession, facts: list[Fact]) -> None:
        now, before = as_of_now(session), list(self.cards)
        shown = {fact.id: fact for place, fact in enumerate(facts) if place < self._most or fact.status == "stale"}
        for gone in self.cards.keys() - shown.keys():
            card = self.cards.pop(gone)
            self._cards.removeWidget(card)
            if len(self._spare) < PAGE:
                card.hide()
                self._spare.append(card)
            else:
                discard(card)
        for place, fact in enumerate(shown.values()):
            if fact.id not in self.cards:
                self.cards[fact.id] = self._spare.pop() if self._spare else FactCard(self._retract)
                self._cards.insertWidget(place, self.cards[fact.id])
                self.cards[fact.id].show()
            self.cards[fact.id].show_fact(fact, is_unconfirmed(now, fact))
            self.cards[fact.id].retract.setVisible(editable(session))
        if list(self.cards) != before:
            tab_after(self._scroller, self.constraints, self._cards, self.more)
        self.constraints.show_all(session.state.config.constraints, editable(session))
        self._none.setVisible(not facts)
        self.more.setVisible(len(shown) < len(facts))

    def _show_more(self) -> None:
        self._most += PAGE
        self.refresh()

    def _retract(self, fact: Fact) -> None:
        if not (session := self.session):
            return
        node, caution = session.state.plan.nodes.get(fact.node or ""), ""
        if node and node.status in DONE and Criterion(text=fact.text, check=fact.check) in node.criteria:
            caution = f"{node.id} rests on it, so it becomes stale and must be verified again."

        def send(reason: str) -> None:
            session.run.send(Retract(fact=fact.id, reason=reason))

        effect = "It no longer counts as known, and the manager is told your reason."
        AskText(self._hub, self, f"Retract {fact.id}", "Retract", "Reason", send).ask(fact.text, effect, caution)

"""A run's open gates. A card lasts as long as its gate, so no event disturbs what is typed into it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from workbench.core.state import State
from workbench.ui.abilities import edit_caveat
from workbench.ui.gates.card import GateCard
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.widgets.containers import Fitted
from workbench.ui.widgets.layout import column, discard

_MOST_HEIGHT = 400


class GateStack(QFrame):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self.cards: dict[str, GateCard] = {}
        self._layout = column()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # it holds the cards' place in the order of Tab
        self.setLayout(self._layout)

    def present(self, run_id: str, state: State, *, live: bool = True) -> None:
        """The gate that holds the run comes first."""
        gates = {gate.id: gate for gate in state.open_gates}
        moved = gates.keys() != self.cards.keys()
        for key in self.cards.keys() - gates.keys():
            discard(self.cards.pop(key))
        for key, gate in gates.items():
            deferred = gate in state.deferred
            if key not in self.cards:
                self.cards[key] = GateCard(self._hub, run_id, gate, "" if deferred else edit_caveat(state))
                self._layout.insertWidget(-1 if deferred else 0, self.cards[key])
            self.cards[key].present(deferred=deferred, deadline=None if deferred else state.alarm, live=live)
        if moved:
            for card in sorted(self.cards.values(), key=self._layout.indexOf, reverse=True):
                card.follow(self)
            self.settle()

    def slack(self) -> int:
        return sum(card.slack for card in self.cards.values())

    def settle(self) -> None:
        for card in self.cards.values():
            card.settle()

    def clear(self) -> None:
        while self.cards:
            discard(self.cards.popitem()[1])

    def take_focus(self) -> None:
        if self.cards:
            min(self.cards.values(), key=self._layout.indexOf).setFocus()


class GatesPanel(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__("Gates")
        self.stack = GateStack(hub)
        self.setLayout(column(Fitted(self.stack, _MOST_HEIGHT, self.stack.slack), margins=(12, 8, 12, 0)))

    def clear(self) -> None:
        self.stack.clear()
        self.hide()

    def present(self, session: RunSession) -> None:
        self.stack.present(session.run.id, session.state, live=session.live)
        self.setVisible(bool(self.stack.cards))

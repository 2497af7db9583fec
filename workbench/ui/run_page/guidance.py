"""The guidance that is in force, and whether a model has heard it."""

from functools import partial

from PySide6.QtWidgets import QFrame

from workbench.client import Run
from workbench.core.commands import Unsay
from workbench.core.events import GuidanceGiven
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fitted
from workbench.ui.widgets.layout import boxed, column, discard, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label

_MOST_HEIGHT = 76


class Said(QFrame):
    def __init__(self, hub: Hub, given: GuidanceGiven) -> None:
        super().__init__()
        self.text, self.heard = Elided(given.text), Label(scale=SMALL)
        self.withdraw = Button(
            "Withdraw", lambda: hub.steer(partial(Run.send, command=Unsay(guidance=given.id))), "link"
        )
        self.withdraw.setAccessibleName(f"Withdraw {given.id}")
        kind = Label("Once" if given.once else "Standing", "person", SMALL)
        self.setLayout(row(Glyph("person", "person", 14), kind, self.text, self.heard, self.withdraw, grow=self.text))


class GuidancePanel(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__("Guidance in force")
        self._hub = hub
        self.rows: dict[str, Said] = {}
        self._layout = column(gap=2)
        self.setLayout(column(Fitted(boxed(self._layout), _MOST_HEIGHT), margins=(16, 8, 12, 0)))

    def clear(self) -> None:
        while self.rows:
            discard(self.rows.popitem()[1])
        self.hide()

    def present(self, session: RunSession) -> None:
        state = session.state
        for key in self.rows.keys() - state.guidance.keys():
            discard(self.rows.pop(key))
        for key, given in state.guidance.items():
            if key not in self.rows:
                self.rows[key] = Said(self._hub, given)
                self._layout.addWidget(self.rows[key])
            unheard = key in state.unheard
            self.rows[key].heard.say("Not heard yet" if unheard else "Heard", "attention" if unheard else "quiet")
            self.rows[key].withdraw.setVisible(session.live)
        self.setVisible(bool(self.rows))

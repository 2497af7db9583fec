"""What a project's file asks for and does not get, with the button that trusts it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from workbench.store.settings import PROJECT_FILE
from workbench.store.settings.trust import Withheld
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.form import Caution
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import Prose, code

if TYPE_CHECKING:
    from workbench.store.settings.layers import Effective

_ASKS = f"This is left out of the project's {PROJECT_FILE} until you trust it:"
_LONGEST = 20_000


class TrustOffer(QWidget):
    def __init__(self, trust: Callable[[Sequence[Withheld]], object]) -> None:
        super().__init__()
        self._shown: Sequence[Withheld] = ()
        self._asked, self._others = code("", 2000), Caution()
        self.button = Button("Trust the file", lambda: trust(self._shown))
        card = column(Prose(_ASKS), self._asked, row(self.button, None), margins=(12, 10, 12, 10))
        self._card = boxed(card, "callout")
        self._card.setProperty("wash", "attention")
        self.setLayout(column(self._card, self._others))
        self.hide()

    def offer(self, found: "Effective | None", problem: str = "") -> None:
        self._shown = found.project.untrusted if found else ()
        asked = "\n".join(f"{each}  # would {each.would}" for each in self._shown)
        fits = len(asked) <= _LONGEST  # nothing that is trusted may be out of sight
        self._asked.say(
            asked if fits else "It is too much to show here. Read the file, then run: workbench settings trust"
        )
        self.button.setVisible(fits)
        self._card.setVisible(bool(self._shown))
        others = (
            [*found.project.lost_notes(), *found.project.misplaced_notes(), *found.stray_variables] if found else []
        )
        self._others.say(problem or "\n".join(others))
        self.setVisible(bool(self._shown or others or problem))

"""Which agent program works, and what it can do. The model's field alone holds the choice, as `agent:NAME`."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from workbench.client.setup.agents import AgentEntry
from workbench.ui.abilities import AgentCard
from workbench.ui.new_run.lookup import Seated, entry_for, model_name
from workbench.ui.widgets.fields import LABEL_WIDTH, Choice, Field
from workbench.ui.widgets.layout import column, empty

_OWN = "Workbench's own, on a model's API"


class AgentField(Field):
    def __init__(self, model: Field) -> None:
        self.choice = Choice([_OWN])
        super().__init__("Agent", self.choice)
        self._model, self._last_model = model, ""
        self._entries: Sequence[AgentEntry] = ()
        self.choice.activated.connect(self._chosen)
        model.edited.connect(self._follow)

    def offer(self, entries: Sequence[AgentEntry], usual_model: str) -> None:
        self._entries, self._last_model = entries, self._last_model or usual_model
        self.choice.clear()
        self.choice.addItems([_OWN, *(f"{each.title}{' (not installed)' * bool(each.missing)}" for each in entries)])
        self._follow()

    def _chosen(self, place: int) -> None:
        entry = self._entries[place - 1] if place else None
        if entry != entry_for(self._model.text, self._entries):
            self._model.write(model_name(entry) if entry else self._last_model)
        if self._model.text.endswith(":"):  # its command is yet to be typed
            self._model.setFocus()

    def _follow(self) -> None:
        entry = entry_for(self._model.text, self._entries)
        self.choice.setCurrentIndex(self._entries.index(entry) + 1 if entry else 0)
        if self._model.text and not "agent:".startswith(self._model.text[:6].lower()):
            self._last_model = self._model.text


class AgentCards(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: Sequence[Seated] = ()
        self._cards = column(gap=6, margins=(LABEL_WIDTH + 8, 0, 0, 0))
        self.setLayout(self._cards)
        self.hide()

    def show_agents(self, agents: Sequence[Seated]) -> None:
        if agents != self._shown:
            self._shown = agents
            empty(self._cards)
            for entry, roles in agents:
                self._cards.addWidget(AgentCard(entry.title, roles, entry.abilities, entry.missing))
            self.setVisible(bool(agents))

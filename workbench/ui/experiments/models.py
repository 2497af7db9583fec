"""The models of a new experiment: one for each configuration, and any that hold a role in all of them."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from workbench.client import ModelSpec
from workbench.client.setup.providers import Providers
from workbench.client.starting.models import inherit
from workbench.core.inputs.model_names import SCRIPTED_LIAR
from workbench.core.messages import ROLES
from workbench.ui.hub import Hub
from workbench.ui.new_run import lookup
from workbench.ui.new_run.pricing import PriceQuestions
from workbench.ui.new_run.roles import RoleFields, read_model, read_window
from workbench.ui.settings.prices import FREE
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import LABEL_WIDTH, Field, line
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import Label

INDENT = (LABEL_WIDTH + 8, 0, 0, 0)
_TYPING_SECONDS = 0.35
_WISHES = lookup.Wishes("full", network=True, capped=True)


class ModelRows(QWidget):
    """`seats` is for the form to place."""

    edited = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._providers = hub, Providers(hub.workbench)
        self._tasks, self._looking = Tasks(self), Tasks(self)
        self._offered, self._rows = [SCRIPTED_LIAR], column(gap=6)
        self.rows: list[RoleFields] = []
        self.roles = {role: RoleFields(role.capitalize(), "Each trial's model") for role in ("manager", "auditor")}
        self.context = Field("Context window", line("Tokens", width=130), hint="Well-known models need none.")
        self.seats = boxed(column(*map(self._line, self.roles.values()), self.context, gap=6))
        self.prices = PriceQuestions(lambda model: self._tasks.spawn(self._make_free(model)))
        self.more = Button("Add a model", self._add, "link")
        self.setLayout(column(self._rows, row(self.more, None, margins=INDENT), self.prices, gap=4))
        self._add()
        self.edited.connect(lambda: self._looking.replace(self._look_up(_TYPING_SECONDS)))
        self._tasks.spawn(self._offer())

    @property
    def chosen(self) -> set[tuple[str, int]]:
        """What tells the configurations apart: the name, and the effort."""
        return {(each.model.text, each.effort.currentIndex()) for each in self.rows if each.model.text}

    def specs(self) -> tuple[ModelSpec, ...]:
        self.rows[0].model.read(read_model)
        window = self.context.optional(read_window)
        return tuple(
            dict.fromkeys(replace(each.spec(), context_window=window) for each in self.rows if each.model.text)
        )

    def seat(self, role: str) -> ModelSpec | None:
        spec = self.roles[role].spec()
        if not spec.name and spec != ModelSpec():
            raise self.roles[role].model.refuse("Name the model that this server or effort is for.")
        return spec if spec.name else None

    def _line(self, fields: RoleFields) -> QWidget:
        (title := Label(fields.title)).setFixedSize(LABEL_WIDTH, title.fontMetrics().height() + 12)
        fields.names.offer(self._offered)
        fields.server.editor.setProperty("placeholderText", "Its usual server, or a URL")
        fields.effort.setItemText(0, "Usual effort")
        fields.effort.setMinimumContentsLength(11)
        layout = row()
        for part, stretch in ((title, 0), (fields.model, 5), (fields.server, 4), (fields.effort, 0)):
            layout.addWidget(part, stretch, Qt.AlignmentFlag.AlignTop)
        for changed in (fields.model.edited, fields.server.edited, fields.effort.currentIndexChanged):
            changed.connect(self._edited)
        return boxed(layout)

    def _edited(self) -> None:
        self.edited.emit()

    def _add(self) -> None:
        fields = RoleFields(f"Model {len(self.rows) + 1}" if self.rows else "Model", "PROVIDER:NAME")
        self._rows.addWidget(self._line(fields))
        if self.rows:
            order = (self.rows[-1].effort, fields.names, fields.server.editor, fields.effort)
            for pair in pairwise(order):
                QWidget.setTabOrder(*pair)
            fields.model.setFocus()
        self.rows.append(fields)
        self.edited.emit()

    async def _offer(self) -> None:
        hub = self._hub
        with suppress(*MENDABLE):  # Start says what is wrong with the settings
            agents = await hub.call(lookup.offered_agents, hub.workbench)
            names = await hub.call(lookup.offered_models, hub.workbench, hub.preferences.models, agents)
            self._offered = list(dict.fromkeys((*names, SCRIPTED_LIAR)))
        for fields in (*self.rows, *self.roles.values()):
            fields.names.offer(self._offered)
        if not self.rows[0].model.text:
            self.rows[0].model.write(self._offered[0])

    async def _look_up(self, delay: float = 0) -> None:
        await asyncio.sleep(delay)
        unpriced: list[str] = []
        for fields in tuple(self.rows):
            main, found = _typed(fields), lookup.Findings()
            with suppress(*MENDABLE):  # Start says what is wrong
                own = {role: inherit(_typed(each), main) for role, each in self.roles.items()}
                roles = dict.fromkeys(map(str, ROLES), main) | own
                settings = await self._hub.call(self._hub.workbench.settings)
                found = await self._hub.call(lookup.look_up, self._providers, main, roles, _WISHES, settings)
            fields.model.hint.say(found.note if found.tone == "attention" else "", found.tone)
            unpriced += found.unpriced
        self.prices.ask(list(dict.fromkeys(unpriced)))

    async def _make_free(self, model: str) -> None:
        try:
            await self._hub.call(self._providers.set_price, model, FREE)
        except MENDABLE as error:
            self.rows[0].model.complain(str(error))
        self._looking.replace(self._look_up())


def _typed(fields: RoleFields) -> ModelSpec:
    """A field that is still being typed in shows no error."""
    return ModelSpec(fields.model.text or None, fields.server.text or None)

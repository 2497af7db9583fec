"""Model, server and reasoning effort for each role."""

from contextlib import suppress
from dataclasses import replace
from typing import get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.client import ModelSpec
from workbench.client.starting.models import inherit
from workbench.core.config import Effort
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import SMALLEST_WINDOW, checked_url, split_name
from workbench.core.messages import ROLES
from workbench.ui.widgets.fields import LABEL_WIDTH, Choice, Field, line
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.numbers import read_count
from workbench.ui.widgets.text import SMALL, Label

_EFFORTS: tuple[Effort | None, ...] = (None, *get_args(Effort))


def read_model(text: str) -> str:
    if not text:
        raise BadInput("Choose a model, or type it as PROVIDER:NAME.")
    return ":".join(split_name(text))


class RoleFields:
    def __init__(self, title: str, unnamed: str) -> None:
        self.title, self.names = title, Choice(placeholder=unnamed)
        self.saved = ModelSpec()  # from the settings, for what has no field here
        self.model = Field(f"{title}: model", self.names, label_width=0)
        self.server = Field(f"{title}: server", line("Default"), label_width=0)
        self.effort = Choice([effort or "Default" for effort in _EFFORTS])
        self.effort.setAccessibleName(f"{title}: reasoning effort")

    def spec(self) -> ModelSpec:
        effort = _EFFORTS[self.effort.currentIndex()]
        name, server = self.model.optional(read_model), self.server.optional(checked_url)
        return replace(self.saved, name=name, base_url=server, effort=effort)


class RoleOptions(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.all = RoleFields("All roles", "")
        self.roles = {str(role): RoleFields(role.capitalize(), "The same") for role in ROLES}
        self.roles["fallback"] = RoleFields("Fallback", "None")
        self.roles["fallback"].model.setToolTip("Stands in while a provider keeps failing")
        self.roles["stronger"] = RoleFields("Stronger executor", "None")
        self.roles["stronger"].model.setToolTip("Takes over from an executor that is stuck")
        self.context = Field("Context window", line("Tokens", width=130), hint="Well-known models need none.")
        grid = QGridLayout()
        grid.setSpacing(8)
        grid.setColumnMinimumWidth(0, LABEL_WIDTH)
        for place, (title, stretch) in enumerate((("Model or agent", 5), ("Server", 4), ("Reasoning", 0)), 1):
            grid.addWidget(Label(title, "quiet", SMALL), 0, place)
            grid.setColumnStretch(place, stretch)
        for number, fields in enumerate((self.all, *self.roles.values()), 1):
            model = Label("As chosen above", "quiet") if fields is self.all else fields.model
            for place, part in enumerate((Label(fields.title), model, fields.server, fields.effort)):
                if isinstance(part, Label):
                    part.setFixedHeight(part.fontMetrics().height() + 12)
                grid.addWidget(part, number, place, Qt.AlignmentFlag.AlignTop)
            fields.model.edited.connect(self._edited)
            fields.server.edited.connect(self._edited)
        self.setLayout(column(grid, self.context, gap=10))

    def specs(self, name: str) -> tuple[ModelSpec, dict[str, ModelSpec]]:
        """The main model, and what each role has of its own."""
        main = replace(self.all.spec(), name=name, context_window=self.context.optional(read_window))
        return main, {role: fields.spec() for role, fields in self.roles.items()}

    def in_use(self, name: str) -> tuple[ModelSpec, dict[str, ModelSpec]]:
        """As far as they can be read: a field that is still being typed in shows no error."""
        main = ModelSpec(name, self.all.server.text or None, price=self.all.saved.price)
        found: dict[str, ModelSpec] = dict.fromkeys(ROLES, main)
        for role, fields in self.roles.items():
            if role in ROLES or fields.model.text:
                with suppress(BadInput):
                    own = ModelSpec(fields.model.text or None, fields.server.text or None, price=fields.saved.price)
                    found[role] = inherit(own, main)
        return main, found

    def _edited(self) -> None:
        self.edited.emit()


def read_window(text: str) -> int:
    if (tokens := read_count(text)) < SMALLEST_WINDOW:
        raise BadInput(f"The least is {SMALLEST_WINDOW:,} tokens.")
    return tokens

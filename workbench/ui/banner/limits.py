"""Fields that raise a run's caps."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from workbench.core.commands import Caps
from workbench.core.state import State
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Field, WrongField, line
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.numbers import read_count, read_nano_usd, write_nano_usd
from workbench.ui.widgets.text import SMALL, Label

_MORE_ROUNDS = 10


class LimitFields(QWidget):
    """The limit that was reached is filled in with a higher value."""

    def __init__(self, state: State, resume: Callable[[Caps], None]) -> None:
        super().__init__()
        self._resume = resume
        limits = state.config.limits
        detail = state.hold.detail if state.hold else ""
        reached = "rounds" if "rounds" in detail else "tokens" if "tokens" in detail else "money"
        self.rounds = _field("Rounds", str(limits.max_rounds + _MORE_ROUNDS * (reached == "rounds")))
        self.money = self.tokens = None
        if limits.max_nano_usd is not None:
            self.money = _field("Cap in dollars", write_nano_usd(limits.max_nano_usd * (1 + (reached == "money"))))
        if limits.max_tokens is not None:
            self.tokens = _field("Tokens", f"{limits.max_tokens * (1 + (reached == 'tokens')):,}")
        self.button = Button("Raise and continue", self._submit, "primary")
        columns = []
        for field in filter(None, (self.money, self.tokens, self.rounds)):
            columns.append(column(Label(field.editor.accessibleName(), "quiet", SMALL), field, None, gap=3))
            field.on_enter(self._submit)
        self.setLayout(row(*columns, column(Label(" ", scale=SMALL), self.button, None, gap=3), None))

    def _submit(self) -> None:
        try:
            caps = Caps(
                max_rounds=self.rounds.read(read_count),
                max_tokens=self.tokens.read(read_count) if self.tokens else None,
                max_nano_usd=self.money.read(read_nano_usd) if self.money else None,
            )
        except WrongField as wrong:
            wrong.field.setFocus()
            return
        self._resume(caps)


def _field(label: str, text: str) -> Field:
    field = Field(label, line(text=text), label_width=0)
    field.setMaximumWidth(130)
    return field

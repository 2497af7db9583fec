"""A live run's four caps."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from workbench.core.commands import Caps
from workbench.core.state import State
from workbench.core.text import duration
from workbench.ui.looks import money
from workbench.ui.widgets.fields import Field, line
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.numbers import read_count, read_nano_usd, read_seconds, write_nano_usd, write_seconds
from workbench.ui.widgets.text import Label

T = TypeVar("T")


class CapFields(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        limits, spent = state.config.limits, state.spent
        dollars = write_nano_usd(limits.max_nano_usd) if limits.max_nano_usd else ""
        self.money = _field("Cap in dollars", dollars, "Cost unknown" if spent.unpriced else f"{money(spent)} spent")
        self.tokens = _field(
            "Tokens", f"{limits.max_tokens:,}" if limits.max_tokens else "", f"{spent.usage.total:,} used"
        )
        seconds = write_seconds(limits.max_seconds) if limits.max_seconds else ""
        self.time = _field("Working time", seconds, f"{duration(state.worked)} worked")
        self.rounds = _field("Rounds", str(limits.round_cap or ""), f"{state.round} begun")
        self._shown = {field: field.text for field in (self.money, self.tokens, self.time, self.rounds)}
        self.setLayout(column(*self._shown, gap=10))

    def changed(self) -> Caps:
        return Caps(
            max_nano_usd=self._read(self.money, read_nano_usd),
            max_tokens=self._read(self.tokens, read_count),
            max_seconds=self._read(self.time, read_seconds),
            max_rounds=self._read(self.rounds, read_count),
        )

    def _read(self, field: Field, parse: Callable[[str], T]) -> T | None:
        if field.text == self._shown[field]:
            return None
        if not field.text:
            raise field.refuse("A cap can be raised or lowered, but not removed.")
        return field.read(parse)


def _field(label: str, text: str, used: str) -> Field:
    return Field(label, line("No cap", text, 130), Label(used, "quiet"))

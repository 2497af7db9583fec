"""Fields that raise a run's caps, or the day's."""

import math
from collections.abc import Callable
from decimal import Decimal

from PySide6.QtWidgets import QLayout, QWidget

from workbench.core.agenda import Standing
from workbench.core.commands import Caps
from workbench.core.folding.waking import period
from workbench.core.money import NANO, format_usd
from workbench.core.state import State
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.fields import Field, WrongField, line
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.numbers import read_count, read_nano_usd, read_seconds, write_nano_usd, write_seconds
from workbench.ui.widgets.text import SMALL, Label

_MORE_ROUNDS = 10


def waits_on_the_day(state: State) -> bool:
    return bool(state.hold and state.hold.limit == "day")


class LimitFields(QWidget):
    """The limit that was reached is filled in with a higher value."""

    def __init__(self, state: State, resume: Callable[[Caps], None]) -> None:
        super().__init__()
        self._resume = resume
        limits = state.config.limits
        self._has_round_cap = limits.round_cap is not None
        reached = state.hold.limit if state.hold else None
        rounds = max(limits.max_rounds, state.round) + _MORE_ROUNDS if reached == "rounds" else limits.max_rounds
        self.rounds = _field("Rounds", str(rounds) if limits.round_cap else "", "No cap")
        self.money = self.tokens = self.time = None
        money = limits.max_nano_usd or (state.pool.nano_usd if state.pool and reached == "pool" else None)
        if money is not None:
            money = 2 * max(money, state.spent.priced_nano_usd) if reached in ("money", "pool") else money
            self.money = _field("Cap in dollars", write_nano_usd(money))
        if (tokens := limits.max_tokens) is not None:
            tokens = 2 * max(tokens, state.spent.usage.total) if reached == "tokens" else tokens
            self.tokens = _field("Tokens", f"{tokens:,}")
        if (seconds := limits.max_seconds) is not None:
            seconds = 60 * math.ceil(max(2 * seconds, state.worked + seconds) / 60) if reached == "time" else seconds
            self.time = _field("Working time", write_seconds(seconds))
        self.setLayout(_form([*filter(None, (self.money, self.tokens, self.time, self.rounds))], self._submit))

    def _submit(self) -> None:
        try:
            caps = Caps(
                max_rounds=self.rounds.read(read_count) if self._has_round_cap else self.rounds.optional(read_count),
                max_tokens=self.tokens.read(read_count) if self.tokens else None,
                max_nano_usd=self.money.read(read_nano_usd) if self.money else None,
                max_seconds=self.time.read(read_seconds) if self.time else None,
            )
        except WrongField as wrong:
            wrong.field.setFocus()
            return
        self._resume(caps)


class PeriodLimitFields(QWidget):
    """The budget that is used up is filled in with twice its value."""

    def __init__(self, state: State, standing: Standing, send: Callable[[Standing], None]) -> None:
        super().__init__()
        self._standing, self._send, used = standing, send, period(state)
        of_rounds = used.rounds >= standing.max_rounds and state.turn is None
        rounds = 2 * used.rounds if of_rounds else standing.max_rounds
        money = standing.max_nano_usd and standing.max_nano_usd * (1 if of_rounds else 2)
        self.rounds = _field(f"Rounds each {standing.period}", str(rounds))
        self.money = _field(f"Dollars each {standing.period}", write_nano_usd(money) if money else "", "No cap")
        self.setLayout(_form([self.rounds, self.money], self._submit))

    def _submit(self) -> None:
        try:
            given = {"max_rounds": self.rounds.read(read_count), "max_nano_usd": self.money.optional(read_nano_usd)}
        except WrongField as wrong:
            wrong.field.setFocus()
            return
        self._send(self._standing.model_copy(update=given))


class DailyField(QWidget):
    def __init__(self, hub: Hub, detail: str, resume: Callable[[Decimal | None], None]) -> None:
        super().__init__()
        self._resume, self._tasks = resume, Tasks(self)
        self.cap = _field("Daily cap in dollars", "", "No cap")
        if "Turn it off" in detail:  # the model's price is unknown, so no amount would do
            self.setLayout(row(Button("Turn the daily cap off and continue", lambda: resume(None), "primary"), None))
            return
        self.setLayout(_form([self.cap], self._submit))
        self.setEnabled(False)  # an empty field would remove the cap
        self._tasks.spawn(self._load(hub, detail))

    async def _load(self, hub: Hub, detail: str) -> None:
        try:
            day = await hub.call(hub.workbench.today)
        except MENDABLE as error:
            self.cap.complain(str(error))
            return
        if day.cap is not None:
            unchanged = f"today's {format_usd(day.cap)}." in detail  # else it was raised since, for another run
            self.cap.write(write_nano_usd(2 * max(day.cap, day.nano_usd) if unchanged else day.cap))
        self.setEnabled(True)

    def _submit(self) -> None:
        try:
            nano = self.cap.optional(read_nano_usd)
        except WrongField:
            self.cap.setFocus()
            return
        self._resume(None if nano is None else Decimal(nano) / NANO)


def _form(fields: list[Field], submit: Callable[[], None]) -> QLayout:
    columns = []
    for field in fields:
        columns.append(column(Label(field.editor.accessibleName(), "quiet", SMALL), field, None, gap=4))
        field.on_enter(submit)
    button = Button("Raise and continue", submit, "primary")
    return row(*columns, column(Label(" ", scale=SMALL), button, None, gap=4), None)


def _field(label: str, text: str, blank: str = "") -> Field:
    field = Field(label, line(blank, text), label_width=0)
    field.setMaximumWidth(130)
    return field

"""Money, tokens and rounds against their caps, and each role's share."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.core.clock import when
from workbench.core.folding.waking import period
from workbench.core.forecast import forecast
from workbench.core.messages import ROLES, Role
from workbench.core.money import format_usd
from workbench.core.state import Spend, State
from workbench.ui.abilities import SOFT_CAP
from workbench.ui.agenda.times import as_of_now, this
from workbench.ui.budget.figures import cap_warning, span
from workbench.ui.hub import Hub
from workbench.ui.looks import about, compact, money
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Bar, Glyph, Ink
from workbench.ui.widgets.text import SMALL, Elided, Label, caption, tip

_NEAR = 0.9


class Meter(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name, self.value, self.bar = Label(name, "quiet"), Label(), Bar()
        self.setLayout(column(row(self.name, None, self.value), self.bar, gap=4))

    def show_use(self, used: str, cap: str | None, shares: list[tuple[float, Ink]]) -> None:
        """With no cap there is nothing to fill, so no bar."""
        near = sum(share for share, _ in shares) >= _NEAR
        self.value.say(f"{used} of {cap}" if cap else f"{used}, no cap", "attention" if near else "plain")
        self.setAccessibleName(f"{self.name.text()}: {self.value.text()}")
        self.bar.fill(shares)
        self.bar.setVisible(cap is not None)


class PeriodMeters(QWidget):
    """A standing run's budgets that begin anew. It is hidden for any other run."""

    def __init__(self) -> None:
        super().__init__()
        self.money, self.rounds = Meter("Money"), Meter("Rounds")
        self.setLayout(column(self.money, self.rounds, gap=6))
        self.hide()

    def show_state(self, state: State) -> None:
        self.setVisible(state.config.standing is not None)
        if not (standing := state.config.standing):
            return
        used, cap = period(state), standing.max_nano_usd
        self.money.name.setText(f"Money {this(standing.period)}")
        self.rounds.name.setText(f"Rounds {this(standing.period)}")
        spent = format_usd(None if state.spent.unpriced else used.nano_usd)
        most = format_usd(cap) + " (soft)" * state.config.soft_caps if cap else None
        self.money.show_use(spent, most, [(used.nano_usd / cap, "quiet")] if cap else [])
        self.rounds.show_use(str(used.rounds), str(standing.max_rounds), [(used.rounds / standing.max_rounds, "quiet")])
        self.setToolTip(f"These begin anew at {when(used.end, state.config.zone)}")


class RunMeters(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.money, self.tokens, self.rounds = Meter("Money"), Meter("Tokens"), Meter("Rounds")
        self.period, self.parts = PeriodMeters(), Elided("", "quiet", SMALL)
        self.parts.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._layout = column(self.money, self.parts, self.tokens, self.rounds, self.period, gap=6)
        self.setLayout(self._layout)
        self.parts.hide()

    def show_state(self, state: State) -> None:
        limits, spent = state.config.limits, state.spent
        by_role = {role: state.spend.get(role, Spend()) for role in ROLES}
        cap, soft = limits.max_nano_usd, " (soft)" * state.config.soft_caps
        self.money.show_use(money(spent), format_usd(cap) + soft if cap else None, money_shares(state))
        for meter in (self.money, self.tokens):
            meter.setToolTip(SOFT_CAP if soft else "")
        self.parts.setText(" + ".join(f"{amount} {word}" for word, amount in spend_parts(state).items()))
        self.parts.setVisible(bool(state.origins))
        if self._layout.indexOf(self.parts) != (place := 1 if spent.nano_usd else 2):  # under the meter that it splits
            self._layout.removeWidget(self.parts)
            self._layout.insertWidget(place, self.parts)
        tokens = _shares({role: spend.usage.total for role, spend in by_role.items()}, limits.max_tokens)
        most = compact(limits.max_tokens) + soft if limits.max_tokens else None
        self.tokens.show_use(about(spent, compact(spent.usage.total)), most, tokens)
        rounds = str(limits.round_cap) if limits.round_cap else None
        self.rounds.show_use(str(state.round), rounds, [(state.round / limits.max_rounds, "quiet")])
        self.period.show_state(state)


class BudgetPanel(Panel):
    meters_wanted = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__("Budget")
        self._hub = hub
        self._used = used = RunMeters()
        self.money, self.tokens, self.rounds, self.period = used.money, used.tokens, used.rounds, used.period
        self.forecast, self._alert = Label(), Glyph("alert", "attention", 14)
        self._ahead = boxed(row(Label("Forecast", "quiet"), None, self._alert, self.forecast, gap=4), "clear")
        self.more = Button("Meters", self.meters_wanted.emit, "link")
        self.more.setFont(ui_font(SMALL))
        self.more.setToolTip("The burn chart, the forecast, and spend by role, round and plan node")
        self.note = Elided("", "quiet", SMALL)
        self.cells = {role: [Label(scale=SMALL) for _ in range(3)] for role in ROLES}
        self._names = {role: Label(role.capitalize(), scale=SMALL) for role in ROLES}
        table = QGridLayout()
        table.setHorizontalSpacing(14)
        table.setVerticalSpacing(3)
        table.setColumnStretch(0, 1)
        for place, title in enumerate(("Tokens", "Cache hits", "Cost"), 1):
            table.addWidget(Label(title, "quiet", SMALL), 0, place, Qt.AlignmentFlag.AlignRight)
        for line, role in enumerate(ROLES, 1):
            table.addLayout(row(Glyph("dot", role, 14), self._names[role], None, gap=2), line, 0)
            for place, cell in enumerate(self.cells[role], 1):
                table.addWidget(cell, line, place, Qt.AlignmentFlag.AlignRight)
        header = row(caption("Budget"), self.note, self.more, gap=6, grow=self.note)
        self.setLayout(column(header, used, self._ahead, table, gap=6, margins=(14, 8, 14, 10)))

    def present(self, session: RunSession) -> None:
        state = session.state
        self._used.show_state(as_of_now(session))
        ahead = forecast(state)
        self._ahead.setVisible(ahead is not None)
        if ahead:
            self.forecast.say(span(ahead), "attention" if ahead.passes_cap else "plain")
            self._alert.setVisible(ahead.passes_cap)
            self._ahead.setToolTip(tip(cap_warning(ahead) or "For the whole run, with the work now in the plan"))
            self.forecast.setAccessibleDescription(cap_warning(ahead))
        for role in ROLES:
            spend = state.spend.get(role, Spend())
            texts = (about(spend, compact(spend.usage.total)), _cache_hits(spend), money(spend))
            for cell, text in zip(self.cells[role], texts, strict=True):
                cell.setText(text)
            self._names[role].setToolTip(tip(state.config.models.of(role).label))
        self.note.setText(spend_note(state))


def money_shares(state: State) -> list[tuple[float, Ink]]:
    spent = {role: state.spend.get(role, Spend()).priced_nano_usd for role in ROLES}
    return _shares(spent, state.config.limits.max_nano_usd)


def spend_parts(state: State) -> dict[str, str]:
    """A fork's caps count both. In tokens, where money says nothing."""
    parts = {"inherited": sum(state.inherited.values(), Spend()), "new": sum(state.own_spend.values(), Spend())}
    if state.spent.nano_usd:
        return {word: money(spend) for word, spend in parts.items()}
    return {word: f"{compact(spend.usage.total)} tokens" for word, spend in parts.items()}


def _shares(used: Mapping[Role, int], cap: int | None) -> list[tuple[float, Ink]]:
    return [(amount / cap, role) for role, amount in used.items()] if cap else []


def _cache_hits(spend: Spend) -> str:
    usage = spend.usage
    return f"{usage.cached_tokens / usage.input_tokens:.0%}" if usage.input_tokens else "–"


def spend_note(state: State) -> str:
    if state.config.scripted:
        return "Scripted: no real spend"
    notes = (("A price is unknown", state.spent.unpriced), ("≈ marks an estimate", state.spent.estimated))
    return " · ".join(words for words, holds in notes if holds)

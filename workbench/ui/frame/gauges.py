"""What the open run has used, at the toolbar's end."""

from workbench.core.money import format_usd
from workbench.ui.abilities import SOFT_CAP
from workbench.ui.budget.view import money_shares, spend_parts
from workbench.ui.looks import money
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.widgets.layout import row
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import Label


class Gauges(Panel):
    def __init__(self) -> None:
        super().__init__("Spend and round")
        self.spend, self.round, self._bar = Label(), Label(), Bar()
        self._bar.setFixedWidth(50)
        self.parts = Label("", "quiet", 0.8)
        self.setLayout(row(None, row(self.parts, self.spend, self._bar), self.round, gap=16, margins=(0, 0, 10, 0)))

    def clear(self) -> None:
        self.spend.clear()
        self.round.clear()
        self.parts.hide()
        self._bar.hide()

    def present(self, session: RunSession) -> None:
        state = session.state
        cap, spent = state.config.limits.max_nano_usd, money(state.spent)
        uncapped = "Cost unknown" if state.spent.unpriced else f"{spent} spent"
        soft = bool(cap and state.config.soft_caps)
        self.spend.setText(f"{spent} of {format_usd(cap)}{' (soft)' * soft}" if cap else uncapped)
        self.spend.setToolTip(SOFT_CAP * soft)
        self.parts.setText("\n".join(f"{amount} {word}" for word, amount in spend_parts(state).items()))
        self.parts.setVisible(bool(state.origins))
        self._bar.fill(money_shares(state))
        self._bar.setVisible(bool(cap) and not state.origins)  # there is no room for both
        self.round.setText(f"Round {state.round}" + (f" of {most}" if (most := state.config.limits.round_cap) else ""))

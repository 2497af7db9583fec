"""The controls of a run, and what it has used."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from workbench.core.money import format_usd
from workbench.ui.abilities import SOFT_CAP
from workbench.ui.actions import Actions, entries
from workbench.ui.budget.view import money_shares, spend_parts
from workbench.ui.hub import Hub
from workbench.ui.icons import icon
from workbench.ui.looks import money, needs_you
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.theme import theme
from workbench.ui.widgets.layout import restyle, row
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


class Toolbar(QToolBar):
    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__("Toolbar")
        self._hub, self._book = hub, actions
        self.gauges = Gauges()
        self.gauges.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMovable(False)
        self.setIconSize(QSize(20, 16))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self.addAction(actions["new_run"])
        self.addSeparator()
        self.addActions([actions[name] for name in ("continue", "pause", "stop")])
        self.addSeparator()
        steps = ("step_into", "step_over", "step_out", "step_round")
        self.addActions([actions[name] for name in steps])
        self.addSeparator()
        self.addActions([actions["fork"], actions["controls"]])
        self.addWidget(self.gauges)
        self.addActions([actions["needs_you"], actions["settings"]])
        for name in (*steps, "settings"):
            self.button(name).setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self._paint_icons()
        self._count()
        hub.runs_changed.connect(self._count)

    def button(self, name: str) -> QToolButton:
        button: QWidget | None = self.widgetForAction(self._book[name])
        assert isinstance(button, QToolButton)
        return button

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and hasattr(self, "gauges"):
            self._paint_icons()

    def _paint_icons(self) -> None:
        colors = theme()
        inks = {"continue": colors.good, "stop": colors.bad, "needs_you": colors.attention, "new_run": colors.accent}
        for entry in entries():
            if entry.icon:
                self._book[entry.name].setIcon(icon(entry.icon, inks.get(entry.name)))

    def _count(self) -> None:
        waiting = sum(map(needs_you, self._hub.runs))
        self._book["needs_you"].setIconText(f"Needs you: {waiting}")
        restyle(self.button("needs_you"), "tone", "attention" if waiting else "plain")

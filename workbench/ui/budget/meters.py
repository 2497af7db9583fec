"""The full meters: where the spend went, and where it is heading."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from workbench.core.forecast import cache_hit_rate, forecast, spent_of, usual_unit
from workbench.core.messages import ROLES
from workbench.core.money import format_usd
from workbench.core.state import State
from workbench.core.text import duration
from workbench.ui.agenda.times import as_of_now
from workbench.ui.budget import figures
from workbench.ui.budget.shares import NodeShares, RoleShare
from workbench.ui.budget.view import Meter, RunMeters, spend_note
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Reload, in_thread
from workbench.ui.theme import ui_font
from workbench.ui.widgets.chart import Chart
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.form import Caution
from workbench.ui.widgets.layout import Part, boxed, column, row
from workbench.ui.widgets.text import SMALL, Label, Prose, caption

_TODAY_MILLISECONDS = 2000  # other runs spend too, and they do not signal
_PEER = "Shares of tokens. A bracket marks the range that LongHorizon-Harness has published for its own runs."


class MetersPanel(Panel):
    def __init__(self, hub: Hub) -> None:
        super().__init__("Meters")
        self._hub = hub
        self.warning, self.note = Caution(), _small()
        self.burn, self.rounds = Chart("Spend so far and forecast", "Round", 150), Chart("Spend by round", "Round", 90)
        self._units = [Label("", "quiet", SMALL) for _ in range(2)]
        self.to_finish, self.in_all, self._basis = Label(bold=True), Label(), _small()
        self._forecast = boxed(column(_line("To finish", self.to_finish), _line("In all", self.in_all), gap=4), "clear")
        self.used, self.time, self.cache = RunMeters(), Meter("Working time"), Label()
        self.today, self._day_note = Meter("All runs today"), _small()
        self.roles, self.nodes = {role: RoleShare(role) for role in ROLES}, NodeShares()
        used = (self.used, self.time, _line("Cache hits", self.cache), self.today, self._day_note, self.note)
        self.scroller = Scroller(
            self.warning,
            _card("Burn and forecast", self.burn, self._forecast, self._basis, aside=self._units[0]),
            _card("Used", *used),
            _card("By role", *self.roles.values(), _small(_PEER)),
            _card("By round", self.rounds, aside=self._units[1]),
            _card("By plan node", self.nodes),
        )
        self.setLayout(column(self.scroller))
        self._day, self._ticker = Reload(self, self._read_day), QTimer(self, interval=_TODAY_MILLISECONDS)
        self._ticker.timeout.connect(self._day.request)

    def clear(self) -> None:
        self.nodes.clear()

    def present(self, session: RunSession) -> None:
        if not self.isVisible():
            return
        state = session.state
        unit, hits, most = usual_unit(state), cache_hit_rate(state), state.config.limits.max_seconds
        self.burn.draw(figures.burn(state), figures.figure(unit))
        self.rounds.draw(figures.by_round(state), figures.figure(unit))
        for label in self._units:
            label.setText("dollars" if unit == "nano_usd" else "tokens")
        self._show_forecast(state)
        self.used.show_state(as_of_now(session))
        filled = state.worked / most if most else 0
        self.time.show_use(duration(state.worked), duration(most) if most else None, [(filled, "quiet")])
        self.cache.setText("–" if hits is None else f"{hits:.0%} of input")
        self.note.say(spend_note(state))
        for share in self.roles.values():
            share.show_state(state)
        self.nodes.show_state(state)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        self._day.request()
        self._ticker.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ticker.stop()

    def _show_forecast(self, state: State) -> None:
        ahead = forecast(state, usual_unit(state))
        self.warning.say(figures.cap_warning(forecast(state)))
        self._forecast.setVisible(ahead is not None)
        if ahead is None:
            none_yet = "There is a forecast once the first round has ended."
            endless = "A standing run has no finish to forecast."
            self._basis.say("" if state.ended else endless if state.config.standing else none_yet)
            return
        self.to_finish.setText(figures.span(ahead, spent_of(state, ahead.unit)))
        self.in_all.setText(figures.span(ahead))
        rounds = f"{ahead.rounds_low} to {ahead.rounds_high} rounds"
        self._basis.say(f"An estimate: {rounds} like this run's, for the work now in the plan.")

    async def _read_day(self) -> None:
        try:
            day = await in_thread(self._hub.workbench.today)
        except MENDABLE as error:
            self._day_note.say(str(error), "bad")
            return
        filled = day.nano_usd / day.cap if day.cap else 0
        self.today.show_use(format_usd(day.nano_usd), format_usd(day.cap) if day.cap else None, [(filled, "quiet")])
        unpriced = self.session and self.session.state.spent.unpriced
        self._day_note.say("Today's sum leaves out calls whose price is unknown." if unpriced else "", "quiet")


def _card(title: str, *parts: Part, aside: Label | None = None) -> QFrame:
    header = row(caption(title), None, *([aside] if aside else []))
    return boxed(column(header, *parts, margins=(11, 10, 11, 11)), "card")


def _line(name: str, value: Label) -> Part:
    return row(Label(name, "quiet"), None, value)


def _small(text: str = "") -> Prose:
    return Prose(text, "quiet", ui_font(SMALL))

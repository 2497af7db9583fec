"""The meters' numbers, as words and as plots."""

from collections.abc import Callable
from itertools import accumulate

from workbench.core.forecast import Forecast, Unit, cap_of, forecast, usual_unit
from workbench.core.money import format_usd
from workbench.core.state import Share, State
from workbench.ui.looks import about, compact
from workbench.ui.widgets.chart import Plot


def figure(unit: Unit) -> Callable[[float], str]:
    return lambda value: format_usd(round(value)) if unit == "nano_usd" else compact(round(value))


def amount(state: State, share: Share) -> str:
    """Money where that is known, else tokens."""
    in_money = usual_unit(state) == "nano_usd"
    return about(state.spent, format_usd(share.nano_usd) if in_money else f"{compact(share.tokens)} tokens")


def span(ahead: Forecast, less: int = 0) -> str:
    low, high = (figure(ahead.unit)(value - less) for value in (ahead.low, ahead.high))
    return f"{low}–{high}" + " tokens" * (ahead.unit == "tokens")


def cap_warning(ahead: Forecast | None) -> str:
    if not ahead or ahead.cap is None or not ahead.passes_cap:
        return ""
    cap = figure(ahead.unit)(ahead.cap) + " tokens" * (ahead.unit == "tokens")
    return (
        f"The forecast {'passes' if ahead.low > ahead.cap else 'may pass'} the cap of {cap}. At the cap, the run waits."
    )


def burn(state: State) -> Plot:
    unit, rounds = usual_unit(state), range(1, state.round + 1)
    shares, nothing = state.spend_by_round, Share()
    totals = list(accumulate(getattr(shares.get(number, nothing), unit) for number in rounds))
    line = ((0, 0), *zip(rounds, totals, strict=True))
    noted, spent = tuple(rounds), state.spent
    outline: tuple[tuple[int, float], ...] = ()
    if ahead := forecast(state, unit):
        end = state.round + ahead.rounds_high
        outline = (line[-1], (end, ahead.high), (end, ahead.low), (state.round + ahead.rounds_low - 1, ahead.low))
        noted += (end,)

    def note(number: int) -> str:
        if ahead and number > state.round:
            return f"Forecast: {span(ahead)} in all"
        return f"Through round {number}: {about(spent, figure(unit)(totals[number - 1]))}"

    cap = cap_of(state, unit)
    name = f"Cap {figure(unit)(cap)}" if cap else ""
    return Plot((), line, outline, cap, name, bool(ahead and ahead.passes_cap), noted, note)


def by_round(state: State) -> Plot:
    unit, shares = usual_unit(state), state.spend_by_round.items()
    return Plot(
        bars=tuple((number, getattr(share, unit)) for number, share in shares),
        noted=tuple(state.spend_by_round),
        note=lambda number: f"Round {number}: {amount(state, state.spend_by_round[number])}",
    )

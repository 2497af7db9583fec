"""Caps. The worst case of a call is reserved before it is made, so no reply can pass one."""

from dataclasses import dataclass, replace

from workbench.core.actions import Action, Bisect, CallModel, Emit, RunCheck, RunTool, emit
from workbench.core.clock import when
from workbench.core.config import Models
from workbench.core.errors import BadInput
from workbench.core.events import Limit, RunHeld
from workbench.core.folding.waking import period
from workbench.core.money import SEARCH_NANO, Price, Usage, format_usd, nano_of_millionths
from workbench.core.state import State
from workbench.core.text import duration

LEAST_OUTPUT = 1024  # a reply with less room than this would only be cut short


@dataclass(frozen=True)
class Allowance:
    """What the caps that runs share, the day's and a pool's, set aside for one call."""

    nano_usd: int | None  # None: too little is left
    busy: bool = False  # other runs' calls hold some of it, and will give back what they do not use
    used: int = 0
    cap: int | None = None
    renewed_at: float | None = None  # None: the cap is a pool's


def shared_cap_is_spent(allowance: Allowance) -> RunHeld:
    if allowance.renewed_at is None:
        used = f"The runs that share this budget have spent {format_usd(allowance.used)} of {format_usd(allowance.cap)}"
        return RunHeld(
            reason="budget", detail=f"{used}. Give this run a new money cap to go on without them.", limit="pool"
        )
    used = f"All runs together have spent {format_usd(allowance.used)} of today's {format_usd(allowance.cap)}"
    detail = f"{used}. The run goes on at midnight, or when you raise the daily cap and resume."
    return RunHeld(reason="budget", detail=detail, until=allowance.renewed_at, limit="day")


def require_prices(models: Models) -> None:
    if unpriced := [model.id for model in models.all() if not model.priced]:
        raise BadInput(f"The price of {unpriced[0]} is unknown, so a money cap cannot be kept. Cap tokens instead.")


def out_of_rounds(state: State) -> Emit | None:
    most, standing = state.config.limits.max_rounds, state.config.standing
    if standing and period(state).rounds >= standing.max_rounds and state.round < most:
        return _until_next_period(state, f"All {standing.max_rounds} rounds for this {standing.period} are used.")
    if state.round < most:
        return None
    return _hold("rounds", f"All {most} rounds are used, and the goal is not verified. Allow more rounds to go on.")


def out_of_time(state: State) -> Emit | None:
    most = state.config.limits.max_seconds
    if most is None or state.worked < most:
        return None
    return _hold(
        "time", f"The run has worked for {duration(state.worked)} of {duration(most)}. Allow more time to go on."
    )


def time_is_up(state: State, action: Action, seconds: float) -> bool:
    """For an action that has run this long. Never for a model call, whose reply would be paid for and lost."""
    most = state.config.limits.max_seconds
    return most is not None and isinstance(action, RunTool | RunCheck | Bisect) and state.worked + seconds > most


def admit_call(state: State, call: CallModel) -> Action:
    """The call with its output limit lowered to what is left, or a hold."""
    if call.model.agent:
        return _soft_cap(state, call) or replace(call, reserve=Usage())
    limits, spent, reading = state.config.limits, state.spent, call.reserve.input_tokens
    output = call.reserve.output_tokens
    least = min(LEAST_OUTPUT, output)
    if limits.max_tokens is not None:
        output = min(output, limits.max_tokens - spent.usage.total - reading)
        if output < least:
            used = f"{spent.usage.total:,} of {limits.max_tokens:,} tokens are used"
            return _hold("tokens", f"{used}, and the next call could pass the cap. Raise the cap to go on.")
    if limits.max_nano_usd is not None:
        if call.model.price is None:
            return _hold("money", f"The price of {call.model.id} is unknown, so a money cap cannot be kept.")
        output = affordable(call.model.price, call.reserve, output, limits.max_nano_usd - spent.priced_nano_usd)
        if output < least:
            used = f"{format_usd(spent.priced_nano_usd)} of {format_usd(limits.max_nano_usd)} is spent"
            return _hold("money", f"{used}, and the next call could pass the cap. Raise the cap to go on.")
    if (standing := state.config.standing) and standing.max_nano_usd is not None and call.model.price:
        output = affordable(call.model.price, call.reserve, output, standing.max_nano_usd - period(state).nano_usd)
        if output < least:
            used = (
                f"{format_usd(period(state).nano_usd)} of this {standing.period}'s {format_usd(standing.max_nano_usd)}"
            )
            return _until_next_period(state, f"{used} is spent, and the next call could pass that.")
    return replace(call, reserve=with_output(call.reserve, output))


def left_this_period(state: State) -> int | None:
    standing = state.config.standing
    return None if not standing or standing.max_nano_usd is None else standing.max_nano_usd - period(state).nano_usd


def _soft_cap(state: State, call: CallModel) -> Emit | None:
    limits, spent = state.config.limits, state.spent
    soft = "The cap is soft, since an agent reports its usage afterwards. Raise it to go on."
    if limits.max_tokens is not None and spent.usage.total >= limits.max_tokens:
        return _hold("tokens", f"{spent.usage.total:,} of {limits.max_tokens:,} tokens are used. {soft}")
    if limits.max_nano_usd is not None and not call.model.priced:
        return _hold("money", f"The price of {call.model.id} is unknown, so a money cap cannot be kept.")
    if limits.max_nano_usd is not None and spent.priced_nano_usd >= limits.max_nano_usd:
        used = f"{format_usd(spent.priced_nano_usd)} of {format_usd(limits.max_nano_usd)} is spent"
        return _hold("money", f"{used}. {soft}")
    if (left := left_this_period(state)) is not None and left <= 0:
        return _until_next_period(state, "The money for this period is spent.")
    return None


def worst_cost(price: Price, reserve: Usage) -> int:
    """As if every input token were billed at the dearest rate that a call of up to this length can meet."""
    reachable = [price, *(tier for tier in price.tiers if reserve.input_tokens > tier.above)]
    reading = max(max(rates.input, rates.write, rates.cached) for rates in reachable)
    writing = max(rates.output for rates in reachable)
    fees = reserve.searches * SEARCH_NANO
    return fees + nano_of_millionths(reserve.input_tokens * reading + reserve.output_tokens * writing)


def with_output(reserve: Usage, tokens: int) -> Usage:
    return reserve.model_copy(update={"output_tokens": tokens})


def affordable(price: Price, reserve: Usage, wanted: int, nano_left: int) -> int:
    """The most output tokens, up to `wanted`, that `nano_left` surely pays for; negative if not even the input."""
    low, high = -1, wanted
    while low < high:
        middle = (low + high + 1) // 2
        if worst_cost(price, with_output(reserve, middle)) <= nano_left:
            low = middle
        else:
            high = middle - 1
    return low


def _until_next_period(state: State, detail: str) -> Emit:
    end = period(state).end
    detail += f" The run goes on at {when(end, state.config.zone)}, or when you raise that budget."
    return emit(RunHeld(reason="budget", detail=detail, until=end, limit="period"))


def _hold(limit: Limit, detail: str) -> Emit:
    return emit(RunHeld(reason="budget", detail=detail, limit=limit))

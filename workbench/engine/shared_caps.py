"""Sets money aside for a model call, out of the caps that runs share: the day's and a pool's."""

import asyncio

from workbench.api.journal import Host
from workbench.core.actions import CallModel
from workbench.core.budget import LEAST_OUTPUT, affordable, shared_cap_is_spent, with_output, worst_cost
from workbench.core.events import RunHeld
from workbench.core.money import Usage
from workbench.engine.recorder import Recorder

_BUSY_SECONDS = 0.25


async def within_shared_caps(recorder: Recorder, host: Host, action: CallModel) -> Usage | None:
    """The call's reservation, lowered to what they leave. None: it cannot be made now."""
    price, wanted = action.model.price, action.reserve
    if not action.model.priced and host.has_daily_cap():
        detail = f"The price of {action.model.id} is unknown, so the daily cap cannot be kept. Turn it off to go on."
        recorder.commit(RunHeld(reason="budget", detail=detail, limit="day"))
        return None
    if action.model.agent:
        return wanted if await _has_money_left(recorder, host) else None
    if price is None or not worst_cost(price, wanted):
        return wanted
    least = with_output(wanted, min(LEAST_OUTPUT, wanted.output_tokens))
    granted = await _reserve(recorder, host, worst_cost(price, least), worst_cost(price, wanted))
    return None if granted is None else with_output(wanted, affordable(price, wanted, wanted.output_tokens, granted))


async def _has_money_left(recorder: Recorder, host: Host) -> bool:
    """Nothing can be set aside for an agent, so any amount lets it go on."""
    if not recorder.state.pool and not host.has_daily_cap():
        return True
    if await _reserve(recorder, host, 1, 1) is None:
        return False
    host.settle(0)
    return True


async def _reserve(recorder: Recorder, host: Host, least: int, most: int) -> int | None:
    """With too little left, it waits a moment for other runs' calls to give some back, or else holds the run."""
    allowance = host.reserve(least, most, recorder.state.pool)
    if allowance.nano_usd is None and allowance.busy:
        await asyncio.sleep(_BUSY_SECONDS)
    elif allowance.nano_usd is None:
        recorder.commit(shared_cap_is_spent(allowance))
    return allowance.nano_usd

"""Times to come, in few words."""

import time
from dataclasses import replace

from workbench.core import clock
from workbench.core.state import State
from workbench.ui.session import RunSession


def short(at: float) -> str:
    """On the person's own clock, and the less exact the further off it is."""
    then, now = time.localtime(at), time.localtime()
    if then[:3] == now[:3]:
        return time.strftime("%H:%M", then)
    if abs(at - time.time()) < 6 * clock.DAY:
        return time.strftime("%a %H:%M", then)
    return time.strftime("%d %b" if then.tm_year == now.tm_year else "%d %b %Y", then)


def ahead(at: float) -> str:
    left = at - time.time()
    if left > 730 * clock.DAY:
        return f"in {left / 365.25 / clock.DAY:.0f} years"
    return f"in {clock.lapse(left)}" if left >= 2 else "due now"


def this(period: str) -> str:
    return "today" if period == "day" else f"this {period}"


def typed(at: float, zone: str) -> str:
    """As a field takes it."""
    return f"{clock.local(at, zone):%Y-%m-%d %H:%M}"


def as_of_now(session: RunSession) -> State:
    """A sleeper logs nothing, but its periods pass and its facts age."""
    state = session.state
    return replace(state, at=max(state.at, time.time())) if session.live and not state.ended else state

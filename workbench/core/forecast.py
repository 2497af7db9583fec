"""What finishing will cost, as a range, from what this run's own rounds have cost."""

from dataclasses import dataclass
from typing import Literal

from workbench.core.messages import ROLES, Role
from workbench.core.plan import CLOSED, DONE
from workbench.core.state import Spend, State

# The shares of tokens that LongHorizon-Harness has published for its own runs.
PUBLISHED_SHARES: dict[Role, tuple[float, float]] = {"manager": (0.02, 0.08), "auditor": (0.19, 0.38)}
_LATEST_ROUNDS = 12
Unit = Literal["nano_usd", "tokens"]


@dataclass(frozen=True)
class Forecast:
    unit: Unit
    low: int  # the whole run, what is spent included
    high: int
    cap: int | None
    rounds_low: int  # still to go, the closing one included
    rounds_high: int

    @property
    def passes_cap(self) -> bool:
        return self.cap is not None and self.high > self.cap


def usual_unit(state: State) -> Unit:
    """Tokens when a price is unknown or nothing costs money."""
    return "nano_usd" if state.spent.nano_usd else "tokens"


def spent_of(state: State, unit: Unit) -> int:
    return state.spent.priced_nano_usd if unit == "nano_usd" else state.spent.usage.total


def cap_of(state: State, unit: Unit) -> int | None:
    return state.config.limits.max_nano_usd if unit == "nano_usd" else state.config.limits.max_tokens


def forecast(state: State, unit: Unit | None = None) -> Forecast | None:
    """None before a round has ended, after the run has, and for a standing run, which has no finish.

    It cannot know of work that is not in the plan yet.
    With no `unit`, it is in the usual one, unless only the cap on tokens is in danger.
    """
    if unit is None:
        both = [forecast(state, each) for each in (usual_unit(state), "tokens")]
        return next((each for each in both if each and each.passes_cap), both[0])
    costs = [getattr(share, unit) for number, share in state.spend_by_round.items() if number < state.round]
    if state.ended or state.config.standing or not costs:
        return None
    costs = sorted(costs[-_LATEST_ROUNDS:])
    pieces = state.plan.pieces
    left, done = len(pieces) - sum(map(pieces.count, CLOSED)), sum(map(pieces.count, DONE))
    # At best every node passes at once; at worst they take as many rounds each as so far, and one more besides.
    rounds_low = left + 1
    rounds_high = max(rounds_low, round(left * max(1.0, (state.round - 1) / max(done, 1)))) + 2
    present = state.spend_by_round.get(state.round)
    total = spent_of(state, unit)
    before = total - (getattr(present, unit) if present else 0)
    low, high = max(total, before + rounds_low * costs[len(costs) // 4]), total + rounds_high * costs[-1]
    return Forecast(unit, low, high, cap_of(state, unit), rounds_low, rounds_high)


def role_shares(state: State) -> dict[Role, float]:
    total = state.spent.usage.total
    return {role: state.spend.get(role, Spend()).usage.total / total if total else 0.0 for role in ROLES}


def cache_hit_rate(state: State) -> float | None:
    usage = state.spent.usage
    return usage.cached_tokens / usage.input_tokens if usage.input_tokens else None

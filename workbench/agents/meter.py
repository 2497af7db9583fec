"""Turns the running totals that an agent reports into what is still to be billed."""

from collections.abc import Callable
from typing import NamedTuple

from workbench.core.config import ModelChoice
from workbench.core.messages import Seat
from workbench.core.money import Price, Usage

PriceOf = Callable[[str], Price | None]  # by the name that the agent gives its model


class Bill(NamedTuple):
    usage: Usage
    nano_usd: int | None  # None: unknown
    estimated: bool  # too low, until the agent reports its own figure


class Meter:
    """It outlasts sessions, so that what a lost one used is billed with the next reply."""

    def __init__(self, choice: ModelChoice, price_of: PriceOf) -> None:
        self._choice, self._price_of = choice, price_of
        self._usage, self._nano_usd, self._unpriced = Usage(), 0, False
        self.restart()

    @property
    def owes(self) -> bool:
        return bool(self._usage.total or self._nano_usd)

    def restart(self) -> None:
        self._total, self._cost, self._counted = Usage(), 0, 0

    def report(self, total: Usage, nano_usd: int | None, model: str | None) -> None:
        more = Usage(**{name: max(0, count - getattr(self._total, name)) for name, count in total})
        self._total += more
        self._usage += more
        given = self._choice.price
        if nano_usd is not None and not given:
            self._cost, self._unpriced = nano_usd, False
        elif more.total:
            price = given or (self._price_of(model) if model else None)
            self._cost += price.cost(more) if price else 0
            self._unpriced |= not price
        # What was billed by a price list stands, even if the agent's own figure then turns out lower.
        self._nano_usd += max(0, self._cost - self._counted)
        self._counted = max(self._cost, self._counted)

    def reaches(self, seat: Seat) -> bool:
        caps = ((self._usage.total, seat.tokens), (self._nano_usd, seat.nano_usd))
        return any(left is not None and used >= left for used, left in caps)

    def take(self, *, last: bool = False) -> Bill:
        """`last`: the turn is over, so an agent that has reported nothing is not free, but unknown."""
        doubtful = self._unpriced or (last and not self._total.total and not self._cost)
        counts = self._choice.agent is not None and self._choice.agent.abilities.tokens
        known = (self._choice.priced and counts) or not doubtful
        bill = Bill(self._usage, self._nano_usd if known else None, self._unpriced and known)
        self._usage, self._nano_usd, self._unpriced = Usage(), 0, False
        return bill

"""Tokens, prices and cost. Money is counted in whole billionths of a dollar, so sums are exact."""

from __future__ import annotations

from decimal import ROUND_CEILING, Decimal

from workbench.core.frozen import Frozen

NANO = 10**9
SEARCH_NANO = NANO // 100  # what a provider charges for one web search, beside its tokens


class Usage(Frozen):
    input_tokens: int = 0  # includes the cached and the cache-written ones
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0

    @property
    def total(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            searches=self.searches + other.searches,
        )


class Rates(Frozen):
    """US dollars per million tokens."""

    input: Decimal
    output: Decimal
    cached: Decimal
    cache_write: Decimal | None = None  # None: as `input`

    @property
    def write(self) -> Decimal:
        return self.input if self.cache_write is None else self.cache_write


class Tier(Rates):
    """Rates for the whole of a call whose input is longer than `above` tokens."""

    above: int


class Price(Rates):
    tiers: tuple[Tier, ...] = ()

    def rates(self, input_tokens: int) -> Rates:
        reached = [tier for tier in self.tiers if input_tokens > tier.above]
        return max(reached, key=lambda tier: tier.above) if reached else self

    def cost(self, usage: Usage) -> int:
        rates = self.rates(usage.input_tokens)
        fresh = max(0, usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens)
        return usage.searches * SEARCH_NANO + nano_of_millionths(
            fresh * rates.input
            + usage.cached_tokens * rates.cached
            + usage.cache_write_tokens * rates.write
            + usage.output_tokens * rates.output
        )


def nano_of_millionths(millionths: Decimal) -> int:
    return int((millionths * 1000).to_integral_value(ROUND_CEILING))


def to_nano(usd: Decimal) -> int:
    return int(usd * NANO)


def format_usd(nano: int | None) -> str:
    if nano is None:
        return "unknown"
    return f"${nano / NANO:.4f}" if 0 < nano < NANO // 100 else f"${nano / NANO:,.2f}"

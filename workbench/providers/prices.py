"""Prices and context windows from the data that genai-prices bundles. Nothing is fetched and nothing is guessed."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from decimal import Decimal
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from workbench.core.config import KEY_VARIABLES, Provider
from workbench.core.money import Price, Rates, Tier
from workbench.providers.endpoint import Endpoint

if TYPE_CHECKING:
    from genai_prices import types

# What may follow a model's name without making it another model.
_SNAPSHOT = r"(-latest|[-@]\d{8}|-\d{4}-\d{2}-\d{2})?"


def known_price(provider: Provider, name: str, base_url: str | None) -> Price | None:
    model = _find(provider, name, base_url)
    if model is None:
        return None
    # Where the price follows the clock, a cap holds only at the dearest hour.
    today = datetime.now(UTC)
    prices = [_price(model.get_prices(today.replace(hour=hour)), model.id.endswith(":free")) for hour in range(24)]
    return max(filter(None, prices), key=lambda price: (price.output, price.input), default=None)


def known_context_window(provider: Provider, name: str, base_url: str | None) -> int | None:
    model = _find(provider, name, base_url)
    return model.context_window if model else None


def _find(provider: Provider, name: str, base_url: str | None) -> types.ModelInfo | None:
    if provider not in KEY_VARIABLES:
        return None
    endpoint = Endpoint(provider, base_url)
    if not endpoint.host or urlsplit(endpoint.url).scheme != "https":
        return None
    from genai_prices.data import providers  # a large module, which a local server never needs

    host = next((host for host in providers if _serves(host, endpoint)), None)
    if host is None:
        return None
    resold = [other for other in providers if other.id in (host.fallback_model_providers or ())]
    name = name.lower()
    models = (model for seller in (host, *resold) for model in seller.models)
    return next((model for model in models if model.id.lower() == name or _names(model.match, name)), None)


def _serves(host: types.Provider, endpoint: Endpoint) -> bool:
    origin = f"https://{endpoint.host}"
    found = re.match(host.api_pattern, origin + urlsplit(endpoint.url).path)
    if found is None:
        return False
    # Most patterns would also take a longer host name that merely begins alike. One leaves the last label open.
    rest = origin[found.end() :]
    return not rest or (found[0].endswith(".") and "." not in rest)


def _names(clause: types.MatchLogic, name: str) -> bool:
    """Stricter than the library, for which "claude-opus-4-1" is also the price of a future "claude-opus-4-10"."""
    from genai_prices import types

    match clause:
        case types.ClauseOr():
            return any(_names(part, name) for part in clause.or_)
        case types.ClauseEquals():
            return clause.is_match(name)
        case types.ClauseRegex():
            return re.fullmatch(clause.regex, name) is not None
        case types.ClauseStartsWith(starts_with=stem) | types.ClauseContains(contains=stem):
            return re.fullmatch(re.escape(stem.lower()) + _SNAPSHOT, name) is not None
    return False


def _price(listed: types.ModelPrice, free: bool) -> Price | None:
    from genai_prices.types import TieredPrices

    def rate(key: str, input_tokens: int) -> Decimal | None:
        value: Decimal | TieredPrices | None = getattr(listed, key)
        if not isinstance(value, TieredPrices):
            return value
        return next((tier.price for tier in reversed(value.tiers) if input_tokens > tier.start), value.base)

    def rates(input_tokens: int) -> Rates:
        fresh, output = (rate(key, input_tokens) or Decimal(0) for key in ("input_mtok", "output_mtok"))
        cached, write = (rate(key, input_tokens) for key in ("cache_read_mtok", "cache_write_mtok"))
        return Rates(input=fresh, output=output, cached=fresh if cached is None else cached, cache_write=write)

    # A fee for each request cannot be told in tokens, and an entry with no rates may only be unfinished.
    if listed.requests_kcount or not (free or (listed.input_mtok and listed.output_mtok)):
        return None
    used = (listed.input_mtok, listed.output_mtok, listed.cache_read_mtok, listed.cache_write_mtok)
    starts = sorted({tier.start for value in used if isinstance(value, TieredPrices) for tier in value.tiers})
    return Price(**dict(rates(0)), tiers=tuple(Tier(above=start, **dict(rates(start + 1))) for start in starts))

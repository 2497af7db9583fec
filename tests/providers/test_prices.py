from decimal import Decimal

import genai_prices
import pytest

from workbench.core.money import NANO, Price, Usage
from workbench.providers.prices import known_context_window, known_price

OPENROUTER = "https://openrouter.ai/api/v1"


def test_a_price_has_its_cache_rates_and_its_window():
    price = Price(input=Decimal(1), output=Decimal(5), cached=Decimal("0.1"), cache_write=Decimal("1.25"))
    for name in ("claude-haiku-4-5", "claude-haiku-4-5-20251001", "Claude-Haiku-4.5"):
        assert known_price("anthropic", name, None) == price
        assert known_context_window("anthropic", name, "https://api.anthropic.com/") == 200_000


@pytest.mark.parametrize("input_tokens", [50_000, 200_000, 200_001, 272_001])
@pytest.mark.parametrize(
    ("provider", "name"),
    [
        ("anthropic", "claude-sonnet-4-5"),
        ("anthropic", "claude-haiku-5-5"),
        ("openai", "gpt-6.2-sol"),
        ("openai", "o3"),
    ],
)
def test_a_cost_is_what_the_library_works_out_in_every_tier(provider: str, name: str, input_tokens: int):
    usage = Usage(input_tokens=input_tokens, cached_tokens=20_000, cache_write_tokens=4000, output_tokens=1000)
    theirs = genai_prices.Usage(
        input_tokens=input_tokens, cache_read_tokens=20_000, cache_write_tokens=4000, output_tokens=1000
    )
    expected = genai_prices.calc_price(theirs, name, provider_id=provider).total_price
    assert known_price(provider, name, None).cost(usage) == expected * NANO


@pytest.mark.parametrize(
    ("provider", "name", "base_url"),
    [
        ("anthropic", "claude-unheard-of", None),
        ("anthropic", "claude-opus-4-10", None),
        ("anthropic", "claude-haiku-4-5-turbo", None),
        ("anthropic", "gpt-4o", None),
        ("openai", "gpt-5-nano-pro", None),
        ("openai", "", None),
        ("openai-chat", "gpt-4o", "http://localhost:11434/v1"),
        ("anthropic", "claude-haiku-4-5", "https://gateway.example"),
        ("openai", "gpt-4o", "https://api.openai.com.example/v1"),
        ("openai", "gpt-4o", "https://api.openai.com@gateway.example/v1"),
        ("openai", "gpt-4o", "http://[broken"),
        ("scripted", "gpt-4o", None),
    ],
)
def test_an_unknown_model_or_server_borrows_nothing(provider: str, name: str, base_url: str | None):
    assert known_price(provider, name, base_url) is None
    assert known_context_window(provider, name, base_url) is None


def test_a_known_host_has_prices_of_its_own():
    price = known_price("openai-chat", "anthropic/claude-sonnet-4.5", OPENROUTER)
    assert (price.input, [(tier.above, tier.input) for tier in price.tiers]) == (3, [(200_000, 6)])
    assert known_price("openai-chat", "anthropic/claude-sonnet-4.5", None) is None
    assert known_price("openai-chat", "gpt-4o", None).input == Decimal("2.5")


def test_only_a_model_that_is_named_free_costs_nothing():
    assert known_price("openai-chat", "deepseek/deepseek-r1:free", OPENROUTER).cost(Usage(output_tokens=99)) == 0
    assert known_price("openai", "text-embedding-3-small", None) is None


def test_a_price_that_follows_the_clock_is_taken_at_its_dearest():
    assert known_price("openai-chat", "deepseek-chat", "https://api.deepseek.com/v1").output == Decimal("1.1")

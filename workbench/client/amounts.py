"""A model's price as people type it."""

from workbench.core.amounts import parse_count, parse_seconds, parse_usd
from workbench.core.model_names import parse_price

__all__ = ["parse_count", "parse_price", "parse_seconds", "parse_usd"]

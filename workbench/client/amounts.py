"""A model's price as people type it."""

import re

from workbench.core.amounts import parse_count, parse_rate, parse_seconds, parse_usd
from workbench.core.errors import BadInput
from workbench.core.money import Price
from workbench.core.text import one_line

__all__ = ["parse_count", "parse_price", "parse_seconds", "parse_usd"]


def parse_price(text: str) -> Price:
    parts = re.split("[/;]" if re.search("[/;]", text) else ",", text)
    try:
        rates = [parse_rate(part) for part in parts] if 2 <= len(parts) <= 4 else None
    except BadInput:
        rates = None
    if rates is None:
        raise BadInput(
            f"{one_line(text)!r} is not a price. Give IN,OUT,CACHED in USD per million tokens, such as 3,15,0.3."
        )
    cached = rates[2] if len(rates) > 2 else rates[0]
    if cached > rates[0]:  # as in "0,5,1,5"
        raise BadInput(f"{text!r} makes cached input dearer than fresh input. Write decimals with a point: 0.5,1.5.")
    return Price(input=rates[0], output=rates[1], cached=cached, cache_write=rates[3] if len(rates) > 3 else None)

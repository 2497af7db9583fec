"""Numbers as people type them."""

import re
from decimal import Decimal

from workbench.core.errors import BadInput
from workbench.core.money import Price

_NUMBER = r"(\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,12})?|\d{1,15}(?:\.\d{0,12})?|\.\d{1,12})"


def parse_usd(text: str) -> Decimal:
    found = re.fullmatch(rf"\$?\s*{_NUMBER}\s*(?:\$|usd)?", text.strip().lower())
    if not found:
        raise BadInput(f"{text!r} is not an amount of US dollars, such as 5 or $0.50.")
    return Decimal(found[1].replace(",", ""))


def parse_count(text: str) -> int:
    found = re.fullmatch(rf"{_NUMBER}\s*([km]?)", text.strip().lower().replace("_", ""))
    number = Decimal(found[1].replace(",", "")) * {"": 1, "k": 1000, "m": 10**6}[found[2]] if found else None
    # "1.000" is a thousand to some and one to others.
    if found is None or number is None or number != int(number) or ("." in found[1] and not found[2]):
        raise BadInput(f"{text!r} is not a whole number, such as 25 or 200k.")
    return int(number)


def parse_seconds(text: str) -> float:
    found = re.fullmatch(rf"{_NUMBER}\s*(s|sec|m|min|h|d|)", text.strip().lower())
    if not found:
        raise BadInput(f"{text!r} is not a length of time, such as 90s, 30m or 2h.")
    return float(found[1].replace(",", "")) * {"m": 60, "h": 3600, "d": 86400}.get(found[2][:1], 1)


def parse_price(text: str) -> Price:
    parts = text.split(",")
    try:
        rates = [parse_usd(part) for part in parts] if 2 <= len(parts) <= 4 else None
    except BadInput:
        rates = None
    if rates is None:
        raise BadInput(f"{text!r} is not a price. Give IN,OUT,CACHED in USD per million tokens, such as 3,15,0.3.")
    cached = rates[2] if len(rates) > 2 else rates[0]
    return Price(input=rates[0], output=rates[1], cached=cached, cache_write=rates[3] if len(rates) > 3 else None)

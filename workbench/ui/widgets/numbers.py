"""Limits as they are typed into fields and shown in them."""

from decimal import Decimal
from typing import TypeVar

from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count, parse_seconds, parse_usd
from workbench.core.money import NANO, to_nano

N = TypeVar("N", int, float)


def read_count(text: str) -> int:
    return _above_zero(parse_count(text))


def read_seconds(text: str) -> float:
    return _above_zero(parse_seconds(text))


def read_nano_usd(text: str) -> int:
    return _above_zero(to_nano(parse_usd(text)))


def write_usd(usd: Decimal) -> str:
    """Exact, so that reading it back changes nothing. Three decimals could be read as thousands."""
    if usd == round(usd, 2):
        return f"{usd:.2f}"
    return f"{usd:.4f}" if usd >= 1 and usd == round(usd, 3) else f"{usd.normalize():f}"


def write_nano_usd(nano: int) -> str:
    return write_usd(Decimal(nano) / NANO)


def write_seconds(seconds: float) -> str:
    size, unit = next((step for step in ((3600, "h"), (60, "min")) if seconds % step[0] == 0), (1, "s"))
    return f"{seconds / size:f}".rstrip("0").rstrip(".") + f" {unit}"


def _above_zero(number: N) -> N:
    if number <= 0:
        raise BadInput("It must be above zero.")
    return number

"""The plain values that a script gives, read as the command line reads its flags."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import TypeVar

from workbench.core.commands import Caps
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count, parse_seconds, parse_usd
from workbench.core.money import to_nano

Amount = float | Decimal | str  # 5, "$5", "200k", "90m"
Texts = str | Sequence[str]
Value = TypeVar("Value")


def several(given: Texts) -> tuple[str, ...]:
    """One text is not a list of its letters."""
    return (given,) if isinstance(given, str) else tuple(given)


def seconds(name: str, given: Amount) -> float:
    return _read(name, given, parse_seconds) if isinstance(given, str) else float(given)


def whole(name: str, given: int | str | None) -> int | None:
    return _read(name, given, parse_count) if isinstance(given, str) else given


def caps(
    over: Caps | None,
    max_usd: Amount | None,
    max_tokens: Amount | None,
    max_rounds: Amount | None,
    max_time: Amount | None,
) -> Caps:
    given = {
        "max_nano_usd": _cap("max_usd", max_usd, lambda text: to_nano(parse_usd(text))),
        "max_tokens": _cap("max_tokens", max_tokens, parse_count),
        "max_rounds": _cap("max_rounds", max_rounds, parse_count),
        "max_seconds": _cap("max_time", max_time, parse_seconds),
    }
    return (over or Caps()).model_copy(update={name: value for name, value in given.items() if value})


def _cap(name: str, given: Amount | None, parse: Callable[[str], Value]) -> Value | None:
    if given is None:
        return None
    if not (value := _read(name, given, parse)):
        raise BadInput(f"{name}: {given!r} is not above zero.")
    return value


def _read(name: str, given: Amount, parse: Callable[[str], Value]) -> Value:
    # With nine decimals, the number 1.125 cannot be taken for thousands.
    text = f"{given:.9f}".removesuffix(".000000000") if isinstance(given, float | Decimal) else str(given)
    try:
        return parse(text)
    except BadInput as problem:
        raise BadInput(f"{name}: {problem}") from None


def choice(name: str, given: str, choices: Sequence[Value]) -> Value:
    for each in choices:
        if each == str(given).strip().lower():
            return each
    raise BadInput(f"{name}: {given!r} is not one of {', '.join(map(str, choices))}.")

"""Money, counts and lengths of time as people type them. The service reads them too, so no pydantic is imported."""

import re
from decimal import Decimal

from workbench.core.errors import BadInput
from workbench.core.text import one_line

_LONGEST = 64
_NUMBER = r"([1-9]\d{0,2}(?:[, '’]\d{3}){1,4}(?:\.\d{1,12})?|\d{1,15}(?:\.\d{0,12})?|\.\d{1,12})"
_DOLLARS = re.compile(rf"(?:(?:us)?\$|usd)? ?{_NUMBER} ?(k?) ?(?:(?:us)?\$|usd|dollars?)?")
_POINT_OF_THOUSANDS = re.compile(r"[us$d ]*([1-9]\d{0,2})\.(\d{3})[ us$d]*(?:dollars?)?")
_POINT = "a point may mark thousands or decimals"
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
_UNITS = {
    name: seconds
    for seconds, names in (
        (Decimal("0.001"), "ms"),
        (Decimal(1), "s sec secs second seconds"),
        (Decimal(60), "m min mins minute minutes"),
        (Decimal(3600), "h hr hrs hour hours"),
        (Decimal(86_400), "d day days"),
        (Decimal(604_800), "w wk week weeks"),
    )
    for name in names.split()
}
_SPAN = re.compile(rf"{_NUMBER} ?([a-z]+)(?:,? and |, | )?")
MOST_COUNT, MOST_DOLLARS, MOST_SECONDS = 10**15, 10**9, 100 * 365 * 86_400  # each fits SQLite, and a date


def parse_usd(text: str) -> Decimal:
    if found := _POINT_OF_THOUSANDS.fullmatch(_plain(text)):
        whole, rest = found.groups()
        decimals = f"{whole}.{rest}0" if rest[-1] != "0" else f"{whole}.{rest[:2]}"
        raise BadInput(f"{text!r} is ambiguous: {_POINT}. Write {whole}{rest} or {decimals}.")
    return parse_rate(text)


def parse_rate(text: str) -> Decimal:
    """Dollars for a million tokens, where 3.125 is common and means one thing."""
    if not (found := _DOLLARS.fullmatch(_plain(text))):
        raise _refusal(text, "an amount of US dollars, such as 5 or $0.50")
    return _at_most(_number(found[1]) * _SCALES[found[2]], MOST_DOLLARS, text, f"${MOST_DOLLARS:,}")


def parse_count(text: str) -> int:
    if found := _POINT_OF_THOUSANDS.fullmatch(_plain(text)):
        raise BadInput(f"{text!r} is ambiguous: {_POINT}. For thousands, write {found[1]}{found[2]}.")
    found = re.fullmatch(rf"{_NUMBER} ?([kmb]?)", _plain(text))
    if not found or (number := _number(found[1]) * _SCALES[found[2]]) != int(number):
        raise _refusal(text, "a whole number, such as 25 or 200k")
    return int(_at_most(number, MOST_COUNT, text, f"{MOST_COUNT:,}"))


def parse_seconds(text: str) -> float:
    """A number alone counts seconds."""
    plain = _plain(text)
    if re.fullmatch(r"\d+:\d\d", plain):
        first, second = plain.split(":")
        raise BadInput(f"{plain!r} is ambiguous. Write {first}h{second}m or {first}m{second}s.")
    spans = _SPAN.findall(plain := f"{plain}s" if re.fullmatch(_NUMBER, plain) else plain)
    sizes = [_UNITS.get(unit, Decimal(0)) for _, unit in spans]
    # With the units in falling order, "1.2.5h" and "1h 2h" are no sums.
    if not spans or _SPAN.sub("", plain) or not all(sizes) or sizes != sorted(set(sizes), reverse=True):
        raise _refusal(text, "a length of time, such as 90s, 30m or 2h")
    seconds = sum((_number(number) * _UNITS[unit] for number, unit in spans), Decimal(0))
    return float(_at_most(seconds, MOST_SECONDS, text, "100 years"))


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("_", "").split()) if len(text) <= _LONGEST else ""


def _number(digits: str) -> Decimal:
    return Decimal(re.sub("[, '’]", "", digits))


def _refusal(text: str, wanted: str) -> BadInput:
    comma = re.search(r"\d,(?:\d{1,2}(?!\d)|\d{4})|(?<!\d)0,\d", text[:_LONGEST])
    why = " A comma is ambiguous here: write decimals with a point." if comma else ""
    return BadInput(f"{one_line(text, _LONGEST)!r} is not {wanted}.{why}")


def _at_most(number: Decimal, most: int, text: str, limit: str) -> Decimal:
    if number > most:
        raise BadInput(f"{text!r} is past the limit of {limit}.")
    return number

from decimal import Decimal
from typing import Annotated, Literal

import pytest
from pydantic import TypeAdapter, ValidationError

from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count, parse_rate, parse_seconds, parse_usd
from workbench.core.inputs.model_names import parse_price
from workbench.core.inputs.typed import ANY_CASE, Count, Seconds, Usd


@pytest.mark.parametrize(
    ("parse", "value", "spellings"),
    [
        (parse_usd, 5, ["5", "$5", "5.00", " $ 5 ", "5$", "5 USD", "US$5", "usd 5", "5\xa0dollars"]),
        (parse_usd, 1500, ["$1,500", "1 500", "1'500.00", "$1.5k", "1_500"]),
        (parse_usd, Decimal("0.125"), ["0.125", ".125"]),
        (parse_rate, Decimal("3.125"), ["3.125", "$3.125"]),
        (parse_count, 200_000, ["200k", "200 K", "0.2M", "200,000", "200_000", "200\u202f000", "200000.0"]),
        (parse_seconds, 5400, ["5400", "90m", "90 Minutes", "1.5h", "1h30m", "1H 30M", "1 hour and 30 minutes"]),
        (parse_seconds, 0.5, ["500ms", ".5", "0.5 s"]),
    ],
)
def test_an_amount_is_the_same_however_it_is_typed(parse, value, spellings):
    assert {text: parse(text) for text in spellings} == dict.fromkeys(spellings, value)


@pytest.mark.parametrize(
    ("parse", "text", "cause"),
    [
        (parse_usd, "$1.234", "Write 1234 or 1.2340"),
        (parse_count, "1.000", "thousands or decimals"),
        (parse_usd, "1,5", "decimals with a point"),
        (parse_usd, "0,500", "decimals with a point"),
        (parse_seconds, "1,5h", "decimals with a point"),
        (parse_seconds, "1:30", "1h30m or 1m30s"),
        (parse_seconds, "1h30", "not a length of time"),
        (parse_seconds, "1h 2h", "not a length of time"),
        (parse_seconds, "2 months", "not a length of time"),
        (parse_seconds, "999999999d", "limit of 100 years"),
        (parse_usd, "€5", "US dollars"),
        (parse_usd, "-5", "US dollars"),
        (parse_usd, "99999999999", "past the limit"),
        (parse_count, "2.5", "not a whole number"),
        pytest.param(parse_count, "9" * 10**6, "not a whole number", id="huge"),
        (parse_price, "0,5,1,5", "decimals with a point"),
    ],
)
def test_an_ambiguous_or_impossible_amount_is_refused_with_the_cause(parse, text, cause):
    with pytest.raises(BadInput, match=cause) as refused:
        parse(text)
    assert len(str(refused.value)) < 200


def test_a_price_may_be_parted_by_slashes():
    assert parse_price("$3 / $15") == parse_price("3,15")


def test_fields_take_numbers_and_what_people_type():
    fields = TypeAdapter(tuple[Usd, Count, Seconds, Annotated[Literal["on"], ANY_CASE]])
    assert fields.validate_python(("$0.10", "2k", "2h", " ON")) == (Decimal("0.1"), 2000, 7200, "on")
    assert fields.validate_python((0.1, 2e3, 7200, "on")) == (Decimal("0.1"), 2000, 7200, "on")
    with pytest.raises(ValidationError) as refused:
        fields.validate_python(("1,5", True, float("nan"), "of"))
    assert refused.value.error_count() == 4

"""Field types for files that people write: `$5`, `200k`, `90m`, and a choice in any letter case."""

import math
from collections.abc import Callable
from datetime import time
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, Field, PlainSerializer

from workbench.core.errors import BadInput
from workbench.core.inputs import amounts


def _typed(parse: Callable[[str], object]) -> BeforeValidator:
    def read(value: object) -> object:
        if isinstance(value, bool) or (isinstance(value, float) and math.isnan(value)):
            raise ValueError("a number is expected")
        try:
            return parse(str(value)) if isinstance(value, str | time) else value  # TOML takes 01:30:00 for a time
        except BadInput as problem:
            raise ValueError(str(problem).removesuffix(".")) from problem

    return BeforeValidator(read)


def _readable_again(usd: Decimal) -> str:
    """As text, three decimals could be thousands."""
    return f"{usd:.4f}" if usd >= 1 and usd.as_tuple().exponent == -3 else f"{usd:f}"


_AS_TEXT = PlainSerializer(_readable_again, when_used="json")
Usd = Annotated[Decimal, Field(ge=0, le=amounts.MOST_DOLLARS), _typed(amounts.parse_usd), _AS_TEXT]
Rate = Annotated[Decimal, Field(ge=0, le=amounts.MOST_DOLLARS), _typed(amounts.parse_rate)]
Count = Annotated[int, Field(ge=0, le=amounts.MOST_COUNT), _typed(amounts.parse_count)]
Seconds = Annotated[float, Field(ge=0, le=amounts.MOST_SECONDS), _typed(amounts.parse_seconds)]

# As in Annotated[Literal["on", "off"], ANY_CASE].
ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)

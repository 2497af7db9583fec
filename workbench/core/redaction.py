"""The last guard before an event or a command is written."""

import json
from collections.abc import Sequence
from typing import TypeVar

from pydantic_core import PydanticSerializationError

from workbench.core.frozen import Frozen
from workbench.core.text import encodable, map_strings, redact

Written = TypeVar("Written", bound=Frozen)


def cleaned(event: Written, secrets: Sequence[str]) -> Written:
    """Without keys, and without the lone surrogates that JSON and file names can hold but UTF-8 cannot."""
    try:
        text = event.model_dump_json()
        if redact(text, (json.dumps(secret, ensure_ascii=False)[1:-1] for secret in secrets)) == text:
            return event
    except PydanticSerializationError:
        pass
    return type(event).model_validate(map_strings(encodable(event.model_dump()), lambda text: redact(text, secrets)))

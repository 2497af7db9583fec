"""The last guard before an event or a command is written."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic_core import PydanticSerializationError

from workbench.core.frozen import Frozen
from workbench.core.text import redact

Written = TypeVar("Written", bound=Frozen)


def cleaned(event: Written, secrets: Sequence[str]) -> Written:
    """Without keys, and without the lone surrogates that JSON and file names can hold but UTF-8 cannot."""
    try:
        text = event.model_dump_json()
        if redact(text, (json.dumps(secret, ensure_ascii=False)[1:-1] for secret in secrets)) == text:
            return event
    except PydanticSerializationError:
        pass
    return type(event).model_validate(_clean(event.model_dump(), secrets))


def _clean(value: Any, secrets: Sequence[str]) -> Any:
    if isinstance(value, str):
        return redact(value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), secrets)
    if isinstance(value, dict):
        return {_clean(key, secrets): _clean(item, secrets) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_clean(item, secrets) for item in value]
    return value

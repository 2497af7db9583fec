"""Between a value in the file and the words that a person types or reads."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from workbench.core.errors import BadInput
from workbench.core.inputs.documents import parse_toml
from workbench.store.settings.keys import key_at
from workbench.store.settings.paths import KeyPath, dotted

_SWITCHES = {**dict.fromkeys(("true", "on", "yes", "1"), True), **dict.fromkeys(("false", "off", "no", "0"), False)}


def as_written(path: KeyPath, words: Sequence[str]) -> Any:
    """An amount stays as it was typed, so that the file reads as the person thinks of it."""
    key = key_at(path)
    if key and key.kind == "list":
        with suppress(BadInput):
            if (
                len(words) == 1
                and isinstance(listed := _toml(words[0]), list)
                and all(isinstance(each, str) for each in listed)
            ):
                return listed
        items = re.findall(r"[^\s,]+", " ".join(words).lower()) if path == ("reviews",) else words
        return [item for item in items if item.strip()]
    if len(words) != 1:
        raise BadInput(f"`{dotted(path)}` takes one value. Put one that has spaces between quotation marks.")
    text = words[0].strip()
    if not key:  # a plugin's own option
        with suppress(BadInput):
            return _toml(text)
    elif key.kind == "switch":
        return _SWITCHES.get(text.lower(), text)
    elif key.choices:
        return text.lower()
    elif key.kind != "text" and re.fullmatch(r"[0-9]{1,15}", text):
        return int(text)
    return text


def in_words(path: KeyPath, value: Any) -> str:
    """It can be typed back. A list has an item on each line."""
    kind = key.kind if (key := key_at(path)) else "text"
    if value is None:
        return "none"
    if isinstance(value, list):
        return "\n".join(item if isinstance(item, str) else json.dumps(item, default=str) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return f"${value.removesuffix('.0')}" if kind == "money" and re.fullmatch(r"[\d.]+", value) else value
    if kind == "time":
        size, unit = next((step for step in ((3600, "h"), (60, "m")) if value % step[0] == 0), (1, "s"))
        return f"{_plain(value / size)}{unit}"
    return f"{'$' * (kind == 'money')}{_plain(value)}" if isinstance(value, int | float) else str(value)


def _plain(number: float) -> str:
    return f"{Decimal(str(number)).normalize():f}"


def _toml(text: str) -> Any:
    return parse_toml(f"value = {text}", "The value")["value"]

"""Takes secrets out of a transcript before any of it is cut, stored or indexed."""

from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


def hidden(value: Value, hide: Callable[[str], str]) -> Value:
    """A copy. It also lacks the lone surrogates that JSON can hold but UTF-8 cannot."""
    return cast(Value, _hidden(value, hide))


def _hidden(value: Any, hide: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return hide(value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    if isinstance(value, list):
        return [_hidden(each, hide) for each in value]
    if isinstance(value, dict):
        return {_hidden(name, hide): _hidden(each, hide) for name, each in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return type(value)(**{name: _hidden(each, hide) for name, each in vars(value).items()})
    return value

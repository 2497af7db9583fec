"""A key's place in the tables, such as ("auditor", "model")."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from workbench.core.inputs.documents import parse_toml

KeyPath = tuple[str, ...]
Leaves = dict[KeyPath, Any]


def dotted(path: tuple[str | int, ...]) -> str:
    """As TOML writes it. A place in a list is left out."""
    names = (name for name in path if isinstance(name, str))
    return ".".join(
        name if re.fullmatch("[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False) for name in names
    )


def undotted(text: str) -> KeyPath:
    """Of a key that is valid TOML."""
    if '"' not in text and "'" not in text:
        return tuple(name.strip() for name in text.split("."))
    return next(iter(leaves(parse_toml(f"{text} = 0", "The key"))))


def leaves(tables: Mapping[str, Any]) -> Leaves:
    def walk(table: Mapping[str, Any], above: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
        for name, value in table.items():
            yield from walk(value, (*above, name)) if isinstance(value, dict) else [((*above, name), value)]

    return dict(walk(tables, ()))


def tables(values: Leaves) -> dict[str, Any]:
    top: dict[str, Any] = {}
    for path, value in values.items():
        table = top
        for name in path[:-1]:
            table = table.setdefault(name, {})
        table[path[-1]] = value
    return top


def under(values: Leaves, path: KeyPath) -> Leaves:
    return {each: value for each, value in values.items() if each[: len(path)] == path}

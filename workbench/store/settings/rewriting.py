"""Changes one value in a TOML text, and leaves the rest as it was written."""

import difflib
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from workbench.core.errors import BadInput
from workbench.store.settings.paths import KeyPath, Leaves, dotted, leaves, under


def with_value(text: str, path: KeyPath, value: Any) -> str:
    """None removes the key, or the whole table. Each way to write it is read back before it is believed."""
    before = leaves(tomllib.loads(text))
    wanted = {each: kept for each, kept in before.items() if each[: len(path)] != path and path[: len(each)] != each}
    if value is not None:
        wanted[path] = value
    ways: tuple[Callable[[str, KeyPath, Any], str], ...] = (
        _below_example,
        _above_tables,
        _in_its_table,
        _at_the_top,
        _beside_kin,
    )
    for way in (_in_its_table,) if value is None or under(before, path) else ways:
        with suppress(TOMLKitError, ValueError, TypeError, LookupError):
            changed = way(text, path, value)
            for result in (_with_comments(text, changed), changed):
                if _holds(result, wanted):
                    return result
    raise BadInput(f"`{dotted(path)}` cannot be changed without upsetting the file's layout. Edit it by hand.")


def _holds(text: str, wanted: Leaves) -> bool:
    with suppress(ValueError):
        return repr(sorted(leaves(tomllib.loads(text)).items())) == repr(sorted(wanted.items()))  # nan equals nothing
    return False


def _line(path: KeyPath, value: Any) -> str:
    return f"{dotted(path)} = {tomlkit.item(value).as_string()}\n"


def _below_example(text: str, path: KeyPath, value: Any) -> str:
    """Where the file shows the key in a comment, as that of `init` does."""
    found = re.search(rf"(?m)^# ?{re.escape(dotted(path))} *=.*\n", text)
    if not found:
        raise LookupError
    return text[: found.end()] + _line(path, value) + text[found.end() :]


def _above_tables(text: str, path: KeyPath, value: Any) -> str:
    """tomlkit would put a top key between the first table and the comment that belongs to it."""
    lines = text.splitlines(keepends=True)
    place = next((number for number, line in enumerate(lines) if line.startswith("[")), 0)
    while place and lines[place - 1].startswith("#"):
        place -= 1
    while place and not lines[place - 1].strip():
        place -= 1
    if len(path) > 1 or not place:
        raise LookupError
    return "".join([*lines[:place], _line(path, value), *lines[place:]])


def _at_the_top(text: str, path: KeyPath, value: Any) -> str:
    return _line(path, value) + text


def _beside_kin(text: str, path: KeyPath, value: Any) -> str:
    """In a table whose other keys are dotted."""
    header = next(re.finditer(rf"(?m)^\[{re.escape(dotted(path[:1]))}\].*\n", text), None)
    if not header:
        raise LookupError
    return text[: header.end()] + _line(path[1:], value) + text[header.end() :]


def _in_its_table(text: str, path: KeyPath, value: Any) -> str:
    document = tomlkit.parse(text)
    trail: list[Any] = [document]
    for depth, name in enumerate(path[:-1], 2):
        if name not in trail[-1] and value is None:
            return text
        if not isinstance(trail[-1].get(name), dict):
            inline = isinstance(trail[-1], InlineTable)
            trail[-1][name] = tomlkit.inline_table() if inline else tomlkit.table(is_super_table=depth < len(path))
        trail.append(trail[-1][name])
    old = trail[-1].get(path[-1])
    if value is None:
        for table, name in zip(reversed(trail), reversed(path), strict=True):
            if name in table and (table is trail[-1] or not table[name]):
                del table[name]
    elif isinstance(old, list) and isinstance(value, list):  # item by item, since each may have a comment
        steps = difflib.SequenceMatcher(None, list(map(str, old)), list(map(str, value)), False).get_opcodes()
        for step, start, end, first, last in reversed(steps):
            if step != "equal":
                for place in reversed(range(start, end)):
                    del old[place]
                for item in reversed(value[first:last]):
                    old.insert(start, item)
        if old.unwrap() != value:  # type: ignore[attr-defined]
            trail[-1][path[-1]] = value
    else:
        trail[-1][path[-1]] = value
    return tomlkit.dumps(document)


def _with_comments(old: str, new: str) -> str:
    """tomlkit counts the comments above a table as part of the one before, and removes them with it."""
    before, after = old.split("\n"), new.split("\n")
    lines, present = [], set(after)
    for _, start, end, first, last in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        lines += [line for line in before[start:end] if line.lstrip().startswith("#") and line not in present]
        lines += after[first:last]
    return "\n".join(lines)

"""Merges two changes to one text by lines, and keeps every byte of the lines that it takes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.inputs.encoding import detect
from workbench.workspace.changes.linediff import edits

_LINE = re.compile("[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")


class Conflict(Exception):
    """Why a path stays as it is, in words that follow its name."""


class _Splice(NamedTuple):
    start: int
    stop: int
    lines: tuple[str, ...]


def merge_text(base: bytes, wanted: bytes, current: bytes) -> bytes:
    """Raises Conflict."""
    codec = _codec((base, wanted, current))
    old, new, now = (_LINE.findall(data.decode(codec)) for data in (base, wanted, current))
    change = _splices(old, new)
    merged = _combined(old, change | _splices(old, now))
    # Among repeated lines a change has no certain place, and carrying it over again would make it twice.
    if merged is None or _combined(old, change | _splices(old, merged)) not in (None, merged):
        raise Conflict("the same or neighbouring lines have changed since")
    return "".join(merged).encode(codec)


def _codec(versions: Sequence[bytes]) -> str:
    """One that splits all versions at their line ends, and gives back the very same bytes."""
    names, plain = set(), False
    for data in versions:
        if (encoding := detect(data)) is None:
            raise Conflict("it has changed since, and a binary file cannot be merged")
        if encoding.name == "UTF-8" and data.isascii():
            plain = True  # fits any encoding that extends ASCII
        else:
            names.add(encoding.name)
    wide = {name for name in names if name.startswith(("UTF-16", "UTF-32"))}
    if len(names) > 1 or (wide and plain):
        raise Conflict("it has changed since, and its versions differ in encoding")
    return wide.pop() if wide else "latin-1"


def _splices(old: Sequence[str], new: Sequence[str]) -> set[_Splice]:
    return {_Splice(gone.start, gone.stop, tuple(new[come.start : come.stop])) for gone, come in edits(old, new)}


def _combined(old: Sequence[str], splices: set[_Splice]) -> list[str] | None:
    """None if two of them touch."""
    lines: list[str] = []
    done = 0
    for index, splice in enumerate(sorted(splices)):
        if index and splice.start <= done:
            return None
        lines += (*old[done : splice.start], *splice.lines)
        done = splice.stop
    return [*lines, *old[done:]]

"""Globs over sequences: the words of a command, and the names in a path."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

Item = TypeVar("Item")


def fits(globs: Sequence[str], items: Sequence[Item], many: str, one: Callable[[Item, str], bool]) -> bool:
    """The glob `many` stands for any number of items, and every other for one. Never exponential."""
    at = index = 0
    retry: tuple[int, int] | None = None
    while index < len(items):
        if at < len(globs) and globs[at] == many:
            at += 1
            retry = (at, index + 1)
        elif at < len(globs) and one(items[index], globs[at]):
            at, index = at + 1, index + 1
        elif retry:
            at, index = retry
            retry = (at, index + 1)
        else:
            return False
    return all(glob == many for glob in globs[at:])


def segments(glob: str, *, anywhere: bool) -> list[str]:
    """As in .gitignore, a name with no slash before it may lie at any depth, if `anywhere`."""
    names = [name for name in glob.split("/") if name not in ("", ".")]
    return ["**", *names] if anywhere and "/" not in glob.rstrip("/") else names


def path_fits(path: str, glob: str, *, anywhere: bool) -> bool:
    """A glob that fits a folder also fits all that is in it."""
    names = segments(glob, anywhere=anywhere)
    below = ["*", "**"] if glob.endswith(("/", "/**")) else ["**"]
    return fits([*names, *below], [name for name in path.split("/") if name], "**", fnmatchcase)


def literal(text: str) -> str:
    """The glob that fits only this text."""
    return re.sub(r"[*?\[]", r"[\g<0>]", text)

"""The files that a watch names, each with a stamp that changes when it does."""

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase

MOST_ENTRIES = 50_000  # that one watch looks at
# Left out below a watched folder. Naming one watches it.
SKIPPED = {".git", ".venv", "venv", "node_modules", "target", ".tox", ".nox", ".gradle", ".next"}
SKIPPED |= {"__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_GLOB = re.compile(r"[*?[]")

Stamps = dict[str, list[int]]  # by path: ctime, mtime and size


class Scan:
    def __init__(self, pattern: str, hidden: str, listen: Callable[[str, str], None]) -> None:
        """`listen` gets each folder before it is read, with the one name in it that matters, or "" for all."""
        self._hidden, self._listen, self._left = hidden, listen, MOST_ENTRIES
        self.stamps: Stamps = {}
        # As far as it exists, the pattern is a plain path, even with a bracket in a folder's name.
        base, rest = pattern, list[str]()
        while not os.path.lexists(base) and base != os.path.dirname(base):
            base, name = os.path.split(base)
            rest.insert(0, name)
        for path in {base, os.path.realpath(base)}:
            listen(*os.path.split(path))
        self._visit(base, rest, named=True)

    @property
    def cut_short(self) -> bool:
        return self._left < 0

    def _visit(self, path: str, rest: list[str], *, named: bool) -> None:
        """A link is followed only where the pattern names it, so that no circle is walked."""
        self._left -= 1
        with suppress(OSError, RecursionError):
            found = os.stat(path, follow_symlinks=named)
            if stat.S_ISDIR(found.st_mode):
                self._enter(path, rest or ["**"])
            elif not rest or rest == ["**"]:
                self.stamps[path] = [found.st_ctime_ns, found.st_mtime_ns, found.st_size]

    def _enter(self, folder: str, rest: list[str]) -> None:
        part = rest[0]
        if not _GLOB.search(part):
            self._listen(folder, part)
            self._visit(os.path.join(folder, part), rest[1:], named=True)
            return
        if part == "**" and rest[1:]:
            self._enter(folder, rest[1:])
        self._listen(folder, "")
        for name in sorted(os.listdir(folder)):
            path = os.path.join(folder, name)
            if self.cut_short or name in SKIPPED or path == self._hidden:
                continue
            if part == "**":
                self._visit(path, rest, named=False)
            elif name == part or fnmatchcase(name, part):
                self._visit(path, rest[1:], named=bool(rest[1:]))

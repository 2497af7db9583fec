"""What a ruling depends on, and what it says."""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from workbench.core.config import Autonomy
from workbench.core.filenames import folded, ignores_case, on_windows, with_slashes
from workbench.core.policy.rules import Rule


def home_above(path: str) -> str:
    """A guess at the person's home folder, or else a place that is outside everything."""
    found = re.match(r"(/home/[^/]+|(/[a-z])?/Users/[^/]+|/root)(?=/|$)", path)
    return found[0] if found else "/~"


@dataclass(frozen=True)
class Setting:
    autonomy: Autonomy
    rules: tuple[Rule, ...]
    workspace: str
    protect: tuple[str, ...] = ()
    confined: bool = True
    writable: tuple[str, ...] = ()
    rebuildable: tuple[str, ...] = ()

    @cached_property
    def root(self) -> str:
        """The workspace, as `locate` spells it."""
        return self.spelled(self.workspace)

    @cached_property
    def folds(self) -> bool:
        return ignores_case(self.workspace)

    @property
    def home(self) -> str:
        return home_above(self.root)

    def spelled(self, path: str) -> str:
        return with_slashes(path) if on_windows(self.workspace) else path

    def plain(self, path: str) -> str:
        """Equal for all spellings of one located path."""
        return folded(path) if self.folds else path

    def is_within(self, path: str, folder: str) -> bool:
        return f"{self.plain(path)}/".startswith(f"{self.plain(self.spelled(folder)).rstrip('/')}/")

    def is_surely_within(self, path: str, folder: str) -> bool:
        """For what lets a call pass. A disk whose paths look like a Mac's may tell cases apart all the same."""
        return self.is_within(path, folder) and (on_windows(self.workspace) or path.startswith(folder.rstrip("/")))

    def locate(self, path: str, folder: str | None = ".") -> str | None:
        """The full path, with no link resolved. None if it starts at a folder that is not known."""
        path = self.spelled(path)
        if not path.startswith(("/", "~")):
            if folder is None:
                return None
            path = posixpath.join(self.spelled(folder), path)
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        elif path.startswith("~"):
            path = f"/home/{path[1:]}"
        return "/" + posixpath.normpath(posixpath.join(self.root, path)).lstrip("/")

    def relative(self, path: str) -> str | None:
        """Empty for the workspace itself, and None outside it."""
        depth = self.root.rstrip("/").count("/") + 1
        return "/".join(path.split("/")[depth:]) if self.is_within(path, self.root) else None

    def shown(self, path: str) -> str:
        return self.relative(path) or re.sub("^/~", "~", path)


@dataclass(frozen=True)
class Ruling:
    effect: Literal["allow", "ask", "deny"]
    why: str = ""
    outside: bool = False  # it will probably only work outside the sandbox; this is a forecast and grants nothing
    always: tuple[str, ...] = ()  # the allow patterns that would let this call pass

"""What a ruling depends on, and what it says."""

import posixpath
import re
from dataclasses import dataclass
from typing import Literal

from workbench.core.config import Autonomy
from workbench.core.policy.rules import Rule


@dataclass(frozen=True)
class Setting:
    autonomy: Autonomy
    rules: tuple[Rule, ...]
    workspace: str
    protect: tuple[str, ...] = ()
    confined: bool = True
    writable: tuple[str, ...] = ()
    rebuildable: tuple[str, ...] = ()

    @property
    def home(self) -> str:
        """A guess from the workspace's path, or else a place that is outside everything."""
        found = re.match(r"(/home/[^/]+|/Users/[^/]+|/root)(?=/|$)", self.workspace)
        return found[0] if found else "/~"

    def locate(self, path: str, folder: str | None = ".") -> str | None:
        """The full path, with no link resolved. None if it starts at a folder that is not known."""
        if not path.startswith(("/", "~")):
            if folder is None:
                return None
            path = posixpath.join(folder, path)
        if path == "~" or path.startswith("~/"):
            path = self.home + path[1:]
        elif path.startswith("~"):
            path = f"/home/{path[1:]}"
        return "/" + posixpath.normpath(posixpath.join(self.workspace, path)).lstrip("/")

    def relative(self, path: str) -> str | None:
        """Empty for the workspace itself, and None outside it."""
        return path[len(self.workspace.rstrip("/")) + 1 :] if is_within(path, self.workspace) else None

    def shown(self, path: str) -> str:
        return self.relative(path) or re.sub("^/~", "~", path)


@dataclass(frozen=True)
class Ruling:
    effect: Literal["allow", "ask", "deny"]
    why: str = ""
    outside: bool = False  # it will probably only work outside the sandbox; this is a forecast and grants nothing
    always: tuple[str, ...] = ()  # the allow patterns that would let this call pass


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")

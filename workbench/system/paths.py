"""The several ways to spell one path, above all on macOS and Windows. A rule about a file must hold for all of them."""

import os
import re
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.core.filenames import folded

DRIVES = sys.platform == "win32"
FOLDS_CASE = sys.platform == "darwin"  # as its disks do unless formatted otherwise, and accents too


def decode(data: bytes) -> str:
    """A file's text, with the paths in it as `os` spells them. `os.fsdecode` would refuse other bytes on Windows."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(sys.getfilesystemencoding(), "surrogateescape")


def as_stored(folders: Sequence[str], name: str) -> str:
    """The name as the first of the folders lists it."""
    if FOLDS_CASE and folders and os.path.lexists(os.path.join(folders[0], name)):
        with suppress(OSError):
            if name not in (names := os.listdir(folders[0])):
                return next((each for each in names if folded(each) == folded(name)), name)
    return name


def from_bash(folder: Path, path: str | Path) -> Path:
    """An absolute Windows path, also from /c/Users, which is how a model has seen it in Git's bash."""
    whole = os.path.join(folder, re.sub(r"^/([a-zA-Z])(?:/|$)", r"\1:/", os.fspath(path)))
    return Path(os.path.abspath(whole))


def is_plain(path: Path, shares: Collection[str]) -> bool:
    """Not a device, nor a file's hidden stream, nor a share that nobody chose, which may lead back to this machine."""
    known = re.fullmatch("[a-zA-Z]:", path.drive) or path.drive.lower() in map(str.lower, shares)
    return bool(known) and not path.is_reserved() and not any(":" in part for part in path.parts[1:])

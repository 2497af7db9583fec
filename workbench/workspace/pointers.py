"""The small files in which git keeps a path: a `.git` that is no folder, `commondir` and `gitdir`."""

import os
from pathlib import Path

from workbench.system import paths

GITDIR = "gitdir: "
_LARGEST = 1 << 20  # git's own limit


def read_pointer(file: Path, prefix: str = "") -> str:
    """Exactly as git reads it, or git would use another repository than the one we looked at. Empty if it is none."""
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return ""
    with file.open("rb") as opened:
        text = paths.decode(opened.read(_LARGEST)).rstrip("\r\n").partition("\0")[0]
    return text[len(prefix) :] if text.startswith(prefix) else ""

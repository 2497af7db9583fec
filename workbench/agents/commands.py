"""An agent's command as our `shell` tool would take it, so that rules see what will really run."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

_SHELLS = {f"{folder}{name}" for folder in ("", "/bin/", "/usr/bin/") for name in ("bash", "sh", "zsh")}


def unwrapped(words: Sequence[str]) -> str:
    """Without the `bash -lc` around it. A program elsewhere that only bears a shell's name stays in view."""
    if len(words) == 3 and words[0] in _SHELLS and words[1] in ("-c", "-lc"):
        return words[2]
    return shlex.join(words)


def from_workspace(command: str, directory: object, workspace: Path) -> str:
    """`directory` is where the agent runs it."""
    if not isinstance(directory, str) or os.path.normpath(workspace / directory) == str(workspace):
        return command
    return f"cd {shlex.quote(directory)} && " + (f"({command}\n)" if re.search(r"[;&|\n]", command) else command)

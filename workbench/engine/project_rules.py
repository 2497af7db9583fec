"""A project's own instructions to agents."""

import posixpath
import re

from workbench.api.workplace import Workplace
from workbench.core.text import excerpt, unix_lines

# A Mac takes the first three for one.
_FILES = ("AGENTS.md", "Agents.md", "agents.md", "CLAUDE.md", ".claude/CLAUDE.md")
_IMPORT = re.compile(r"(?<!\S)@((?:[\w./\u0300-\u036f-]|\\ )+\.(?:md|txt))\b", re.IGNORECASE)
_MOST_FILES = 14


async def project_rules(workplace: Workplace, tree: str, room: int) -> dict[str, str]:
    """By path, with the files that they import as `@path`. One that only repeats or imports another is left out."""
    found: dict[str, str] = {}
    paths = list(_FILES)
    for path in paths:  # it grows
        text = unix_lines(await workplace.read_text(tree, path) or "").strip()
        for name in _IMPORT.findall(text):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(path), name.replace("\\ ", " ")))
            if imported not in paths and len(paths) < _MOST_FILES:
                paths.append(imported)
        if _IMPORT.sub("", text).strip() and text not in found.values():
            found[path] = text
    for done, path in enumerate(sorted(found, key=lambda path: len(found[path]))):  # short ones leave room to others
        share = room // (len(found) - done)
        room -= min(share, len(found[path]))
        found[path] = excerpt(found[path], share)
    return found

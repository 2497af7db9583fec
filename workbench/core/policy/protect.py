"""Which files an agent may not rewrite."""

import posixpath
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from workbench.core.errors import BadInput
from workbench.core.filenames import folded
from workbench.core.policy.globs import literal, path_fits, segments
from workbench.core.policy.rules import tidy_glob
from workbench.core.policy.setting import Setting
from workbench.core.text import one_line, printable


def is_protected(path: str, globs: Sequence[str], folds: bool = False) -> bool:
    """`path` is relative to the workspace. The last glob that fits decides, and one that starts with ! exempts."""
    # Folding must only add: it would also widen an exemption, and narrow a glob such as [!a-z]*.
    if folds and is_protected(folded(path), [*map(folded, globs)]):
        return True
    path = posixpath.normpath(path)
    if path.split("/")[0] in ("", ".", ".."):
        return False
    for glob in reversed(globs):
        if glob.strip("!") and path_fits(path, glob.removeprefix("!"), anywhere=True):
            return not glob.startswith("!")
    return False


def with_link_targets(globs: Sequence[str], links: Mapping[str, str], folds: bool = False) -> tuple[str, ...]:
    """Whoever writes through a protected link changes what it shows, so its target is protected too."""
    found, rest = list(globs), dict(links)
    while reached := [link for link in rest if is_protected(link, found, folds) or holds_protected(link, found, folds)]:
        found += [f"./{literal(rest.pop(link))}" for link in reached]
    return tuple(found)


def holds_protected(folder: str, globs: Sequence[str], folds: bool = False) -> bool:
    """Whether a glob names this folder or a place in it, so that removing it removes protected files."""
    if folds and holds_protected(folded(folder), [*map(folded, globs)]):
        return True
    names = folder.split("/")
    for glob in globs:
        parts = segments(glob, anywhere=False)
        leads = len(parts) > len(names) and not any("*" in part for part in parts[: len(names)])
        if leads and all(map(fnmatchcase, names, parts)):
            return True
    return is_protected(f"{folder}/\0", globs)  # no glob but a wildcard fits that name


def check_glob(text: str, workspace: str) -> str:
    glob = text.strip()
    sign, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    if not glob:
        raise BadInput("A glob to protect cannot be empty. Give one such as tests/ or '*.golden'.")
    if "\n" in glob or printable(glob) != glob:
        raise BadInput(f"Cannot protect `{one_line(text)}`: it holds a line break or a control character.")
    places = Setting("full", (), workspace)
    glob = places.spelled(glob)
    if glob.startswith("/") and (inside := places.relative(tidy_glob(glob))) is not None:
        glob = f"./{inside}"
    glob = tidy_glob(glob)
    if glob.removeprefix("./").split("/")[0] in ("", "..", "~"):
        raise BadInput(f"Cannot protect `{one_line(text)}`: it is not a path inside the workspace, {workspace}.")
    return sign + glob

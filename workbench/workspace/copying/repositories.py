"""Makes the git repositories of a copy its own. It edits their files, since git would run what they configure."""

import os
import re
from pathlib import Path

from workbench.system import fs
from workbench.workspace.changes.inplace import writable
from workbench.workspace.copying.filecopy import Copier, is_direct
from workbench.workspace.copying.relocation import Move, listings, rewrite
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.pointers import GITDIR, read_pointer
from workbench.workspace.sandboxing import private
from workbench.workspace.snapshotting.trees import label

# What the worktrees of a repository have in common. All else is each one's own.
_COMMON = "objects refs packed-refs logs/refs config hooks info shallow lfs rr-cache description"
# A submodule among `modules` is reached by its own pointer.
_TIES = ("commondir", "gitdir", "locked", "worktrees", "modules")
_PLACEMENT = re.compile(r"(?mi)^[ \t]*(?:worktree|bare)[ \t]*=.*\n?")


def separate(move: Move, *, past: bool) -> list[str]:
    """Returns sentences on what did not come along. `past`: the files are a snapshot's, not the present ones."""
    copier = Copier(move.copy)
    found = [Path(folder, ".git") for folder, entries in listings(move.copy) if ".git" in entries]
    own = {folder for entry in found if (folder := _own(entry, move, copier, past))}
    # Last, since a worktree inside the copy has just been rebuilt from one of these lists.
    for repository in sorted({inner for folder in own for inner in _with_modules(folder)}):
        with writable(repository):
            remove_tree(repository / "worktrees")
            _replace_links(repository, move, copier)
        for name in ("config", "config.worktree"):
            rewrite(repository / name, lambda text: move.renamed(text, _for_config))
        _keep_alternates(repository, move.origin(repository), move)
    if move.copy / ".git" not in found:
        if around := _enclosing(move.copy):
            copier.notes.append(f"The copy lies in the repository {label(str(around))}, so a commit goes to that.")
        elif around := _enclosing(move.original):
            copier.notes.append(f"The repository {label(str(around))} was not copied: it lies around the folder.")
    return copier.notes


def _own(entry: Path, move: Move, copier: Copier, past: bool) -> Path | None:
    """The folder in the copy that has the repository of this `.git` from now on."""
    if (leads := Path(os.path.realpath(entry))).is_dir() and leads.is_relative_to(move.copy):
        return leads
    target = fs.readlink(entry) if fs.is_link(entry) else read_pointer(entry, GITDIR)
    if not target:
        return None
    folder, name = _followed(entry.parent, target, move), label(entry.relative_to(move.copy).as_posix())
    common = _followed(folder, shared, move) if (shared := read_pointer(folder / "commondir")) else folder
    if folder == common and folder.is_relative_to(move.copy) and _is_repository(folder):  # as a submodule's is
        if Path(os.path.realpath(entry.parent / target)) != folder:
            rewrite(entry, lambda _: f"{GITDIR}{Path(os.path.relpath(folder, entry.parent)).as_posix()}\n")
        return folder
    with writable(entry.parent):
        entry.unlink()
        linked = folder.parent == common / "worktrees" and (folder / "HEAD").is_file()
        if not _is_repository(common) or not (folder == common or linked):
            copier.notes.append(f"{name} was not copied: the repository that it points to cannot be read.")
            return None
        if linked and (common / "reftable").exists():
            copier.notes.append(f"{name} was not copied: a worktree with reftable storage cannot be separated.")
            return None
        _adopt(entry, folder, common, copier)
    _keep_alternates(entry, common, move)
    if past and not folder.is_relative_to(move.copy):
        copier.notes.append(f"{name} has the commits and the index of now: no snapshot holds its repository.")
    return entry


def _adopt(entry: Path, folder: Path, common: Path, copier: Copier) -> None:
    entry.mkdir()
    for name in _COMMON.split() if folder != common else ():
        if os.path.lexists(common / name):
            (entry / name).parent.mkdir(exist_ok=True)
            copier.copy(_shared(common / name) or common / name, entry / name)
    for own in ("bisect", "worktree", "rewritten") if folder != common else ():  # the main worktree's
        if is_direct(entry / "refs"):
            remove_tree(entry / "refs" / own)
    for name in sorted(set(os.listdir(folder)) - set(_TIES)):
        if not any(fs.is_link(path) for path in (entry / name, *(entry / name).rglob("*"))):
            copier.copy(_shared(folder / name) or folder / name, entry / name)
    for name in ("config", "config.worktree"):
        rewrite(entry / name, lambda text: _PLACEMENT.sub("", text))


def _replace_links(repository: Path, move: Move, copier: Copier) -> None:
    for link in (*sorted(repository.iterdir()), repository / "logs/refs"):
        if fs.is_link(link) and is_direct(link.parent):
            target = _followed(link.parent, fs.readlink(link), move)
            if not target.is_relative_to(move.copy) and _shared(target):
                link.unlink()
                copier.copy(target, link)


def _shared(path: Path) -> Path | None:
    """The part of a repository that a path leads to. Some tools share refs and objects between checkouts by links."""
    real = Path(os.path.realpath(path))
    return (
        real if os.path.exists(real) and any(map(_is_repository, real.parents[:2])) and not _is_hidden(real) else None
    )


def _for_config(path: str, before: str) -> str:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"' if re.search("[#;]", path) and before not in ('"', ":") else escaped


def _keep_alternates(repository: Path, was: Path, move: Move) -> None:
    """Borrowed objects are only read, so they stay borrowed."""

    def kept(line: re.Match[str]) -> str:
        target = _followed(was / "objects", line[0], move)
        return line[0] if Path(os.path.realpath(repository / "objects" / line[0])) == target else target.as_posix()

    rewrite(repository / "objects/info/alternates", lambda text: re.sub(r'(?m)^[^#"\n].*', kept, text))


def _followed(folder: Path, target: str, move: Move) -> Path:
    """Where a path that was written in that folder led, or the copy's counterpart of that."""
    start = move.origin(folder) if folder.is_relative_to(move.copy) else folder
    real = Path(os.path.realpath(start / target))
    return Path(os.path.realpath(move.moved(real) or real))


def _is_repository(folder: Path) -> bool:
    whole = all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs")) and os.access(folder, os.R_OK)
    return whole and not _is_hidden(folder)


def _is_hidden(path: Path) -> bool:
    """An agent can write a pointer, which must not bring into its reach what the sandbox hides."""
    return any(path.is_relative_to(hidden) for hidden in private.credentials({}))


def _with_modules(repository: Path) -> list[Path]:
    found = [repository]
    for folder, folders, files in os.walk(repository / "modules") if is_direct(repository / "modules") else ():
        if "HEAD" in files:
            found.append(Path(folder))
            folders[:] = [name for name in folders if name == "modules"]
    return found


def _enclosing(folder: Path) -> Path | None:
    return next((parent for parent in folder.parents if os.path.lexists(parent / ".git")), None)

"""A folder made from a bundle's snapshot. Nothing comes from this machine, whatever paths the snapshot names."""

import os
import re
from pathlib import Path

from workbench.core.errors import BadInput
from workbench.core.filenames import folded
from workbench.core.text import count
from workbench.store.objects import ObjectStore
from workbench.system import fs
from workbench.workspace.changes.inplace import writable
from workbench.workspace.copying import relocation
from workbench.workspace.copying.copies import Meter, Progress, empty_folder
from workbench.workspace.copying.mirror import restore
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.pointers import GITDIR, read_pointer
from workbench.workspace.snapshotting.trees import UNHELD, label, walk

_MOST_NOTES = 20
# Git runs what many other settings name, even for `git status`.
_SECTION = re.compile(r'\[(core|extensions|user|remote|branch|submodule)(?: "[^"\\\n]*")?\]')
_SETTING = re.compile(
    r"(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|eol"
    r"|objectformat|refstorage|name|email|fetch|merge|active) *= *[^\\\n]*|remote *= *[\w.-]+"
    r"|url *= *(?:https?://|git@)[\w.@:/~+%-]+",
    re.IGNORECASE,
)
_TIES = ("commondir", "gitdir", "worktrees", "objects/info/alternates", "config.worktree")


def unpack(
    objects: ObjectStore, tree: str, was: Path, into: Path, *, trusted: bool, progress: Progress | None = None
) -> list[str]:
    """`was`: the folder on the other machine. Returns sentences on what could not come along."""
    with empty_folder(None, into) as copy:
        entries = dict(walk(objects, tree))
        if far := next((path for path, each in entries.items() if each.kind == "link" and _is_remote(each.ref)), None):
            raise BadInput(f"The bundle's link {label(far)} leads to another computer, so no folder is made from it.")
        meter = Meter(progress, lambda: sum(entry.kind == "file" for entry in entries.values()))
        restore(objects, tree, copy, on_file=meter.step)
        notes = [
            f"{label(path)} is missing: it was {UNHELD[entry.kind]}."
            for path, entry in sorted(entries.items(), key=lambda item: item[1].kind != "withheld")
            if entry.kind in UNHELD and not (entry.kind == "rebuildable" and path.endswith(("_cache", "__pycache__")))
        ]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"The bundle lacks {count(len(notes) - _MOST_NOTES, 'more path')}."]
        notes += relocation.relocate(relocation.Move(copy, was)) if copy != was else []
        for path in entries:
            if folded((entry := copy / path).name) == ".git" and os.path.lexists(entry):
                notes += _own_repository(entry, copy, trusted)
        meter.finish()
    return notes


def _own_repository(entry: Path, copy: Path, trusted: bool) -> list[str]:
    name, folder = label(entry.relative_to(copy).as_posix()), _repository(entry)
    if not folder.is_relative_to(copy) or folder == copy or not folder.is_dir():
        _remove(entry)
        where = "no repository" if folder.is_relative_to(copy) else "a repository outside the bundle"
        return [f"{name} was left out: it points to {where}."]
    for tie in _TIES:
        if (folder / tie).parent.resolve() == (folder / tie).parent:
            _remove(folder / tie)
    if trusted or not _disarm(folder):
        return []
    return [f"The hooks of {name}, and any of its settings that could run a command, were left out."]


def _repository(entry: Path) -> Path:
    if entry.is_symlink() or entry.is_dir():
        return Path(os.path.realpath(entry))
    target = read_pointer(entry, GITDIR)
    return Path(os.path.realpath(entry.parent / target)) if target and not _is_remote(target) else entry


def _is_remote(target: str) -> bool:
    """Windows signs in to a share at the first look at it."""
    return Path(target).drive.startswith("\\")


def _disarm(repository: Path) -> bool:
    """Whether there was anything to take away."""
    hooks, config = repository / "hooks", repository / "config"
    armed = fs.is_link(hooks) or (hooks.is_dir() and any(not name.endswith(".sample") for name in os.listdir(hooks)))
    if armed:
        _remove(hooks)
    text = config.read_text(encoding="utf-8", errors="replace") if config.is_file() and not config.is_symlink() else ""
    lines, kept, known = [line.strip() for line in text.split("\n") if line.strip()], [], False
    for line in lines:
        known = bool(_SECTION.fullmatch(line)) if line.startswith("[") else known
        if known and (line.startswith("[") or _SETTING.fullmatch(line)):
            kept.append(line if line.startswith("[") else f"\t{line}")
    if changed := len(kept) != len(lines) or config.is_symlink():
        _remove(config)
        with writable(repository):
            config.write_bytes("".join(f"{line}\n" for line in kept).encode())
    return armed or changed


def _remove(path: Path) -> None:
    if os.path.lexists(path):
        with writable(path.parent):
            remove_tree(path)

"""Brings the person's real folder from one snapshot to another, while they may be working in it."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.core.config import TOOL_CACHES
from workbench.core.filenames import folded
from workbench.store.objects import ObjectStore
from workbench.system import fs
from workbench.workspace import faults
from workbench.workspace.changes import inplace
from workbench.workspace.changes.inplace import matches, status_at
from workbench.workspace.changes.linemerge import Conflict
from workbench.workspace.snapshotting.trees import UNHELD, Entry, children, label

_MOVED_ON = "it has changed since the snapshot"
_FATAL = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


def apply(objects: ObjectStore, root: Path, current: str, tree: str) -> list[str]:
    """Returns "path: why" for what it left as it is. After a crash or a WorkplaceError, run it again."""
    root = Path(os.path.realpath(root.parent), root.name)
    checkout = _Checkout(objects)
    with faults.explained(root), _opened(root) as folder:
        checkout.fill(folder, Entry("folder", ref=current), Entry("folder", ref=tree), "")
    return checkout.conflicts


class _Checkout:
    def __init__(self, objects: ObjectStore) -> None:
        self._objects = objects
        self.conflicts: list[str] = []

    def fill(self, folder: int, before: Entry | None, after: Entry | None, prefix: str) -> None:
        old, new = children(self._objects, before), children(self._objects, after)
        names = {name for name, _ in old.items() ^ new.items()}
        if not names:
            return
        with inplace.writable(folder):
            # Removals first: where case is ignored, an old name and a new one can be the same file.
            for name in sorted(names, key=lambda name: (name in new, name)):
                try:
                    self._entry(folder, name, old.get(name), new.get(name), prefix + name)
                except Conflict as conflict:
                    self.conflicts.append(f"{label(prefix + name)}: {conflict}")
                except OSError as error:
                    if error.errno in _FATAL:
                        raise
                    self.conflicts.append(f"{label(prefix + name)}: it cannot be changed ({error.strerror})")
        with suppress(OSError):  # not every file system can
            fs.flush(folder)

    def _entry(self, folder: int, name: str, old: Entry | None, new: Entry | None, path: str) -> None:
        for entry in (old, new):
            if entry and entry.kind in UNHELD:
                raise Conflict(f"no snapshot holds it, since it is or was {UNHELD[entry.kind]}")
        if folded(name) == ".git" and not self._is_between(folder, name, old, new, path):
            raise Conflict("the repository has changed since the snapshot, and is only ever taken whole")
        inplace.discard_part(folder, name)
        if new and new.kind == "folder":
            self._make_folder(folder, name, old, new, path)
        elif old and old.kind == "folder":
            gone = matches(folder, name, new) or self._remove_folder(folder, name, old, path)
            if new and not gone:
                raise Conflict("it is a folder that is not empty")
            if gone:
                self._file(folder, name, None, new)
        else:
            self._file(folder, name, old, new)

    def _file(self, folder: int, name: str, old: Entry | None, new: Entry | None) -> None:
        if matches(folder, name, new):
            return
        if new is None and matches(folder, name, old):
            fs.unlink(name, dir_fd=folder)
        elif new is None or not inplace.replace(self._objects, folder, name, old, new):
            raise Conflict(_MOVED_ON)

    def _make_folder(self, parent: int, name: str, old: Entry | None, new: Entry, path: str) -> None:
        old_mode = old.mode if old and old.kind == "folder" else None
        if created := not _is_folder(parent, name):
            if old_mode is not None:
                raise Conflict(_MOVED_ON)
            self._file(parent, name, old, None)
            fs.mkdir(name, new.mode | stat.S_IRWXU, dir_fd=parent)
        with _opened(name, parent) as folder:
            if created:
                fs.give_to(folder, os.fstat(parent))
                fs.fchmod(folder, new.mode)
            elif old_mode is not None and old_mode != new.mode:
                if fs.fstat(folder).st_mode not in [fs.kept_mode(stat.S_IFDIR | mode) for mode in (old_mode, new.mode)]:
                    raise Conflict("its mode has changed since the snapshot")
                fs.fchmod(folder, new.mode)
            self.fill(folder, old, new, f"{path}/")

    def _remove_folder(self, parent: int, name: str, old: Entry, path: str) -> bool:
        """False if something in it has to stay."""
        if not _is_folder(parent, name):
            if status_at(parent, name):
                raise Conflict(_MOVED_ON)
            return True
        with _opened(name, parent) as folder:
            self.fill(folder, old, None, f"{path}/")
            left = set(fs.listdir(folder))
        if not left:
            fs.rmdir(name, dir_fd=parent)
        elif left - children(self._objects, old).keys() - set(TOOL_CACHES):
            raise Conflict("the folder stays, for what it has that no snapshot holds")
        return not left

    def _is_between(self, folder: int, name: str, old: Entry | None, new: Entry | None, path: str) -> bool:
        """Whether all at and below this name is as in one of the two snapshots."""
        if not _is_folder(folder, name):
            # Git's objects never change, and reading them all could take minutes.
            if old and old == new and (old.kind in UNHELD or "/objects/" in path):
                return status_at(folder, name) is not None
            return matches(folder, name, old) or matches(folder, name, new)
        if not any(entry and entry.kind in ("folder", "unread") for entry in (old, new)):
            return False
        was, wanted = children(self._objects, old), children(self._objects, new)
        with _opened(name, folder) as inner:
            names = [child for child in {*was, *wanted, *fs.listdir(inner)} if not inplace.is_part(child)]
            return all(
                self._is_between(inner, child, was.get(child), wanted.get(child), f"{path}/{child}")
                for child in names
                if not _is_special(inner, child)
            )


def _is_folder(parent: int, name: str) -> bool:
    status = status_at(parent, name)
    return status is not None and stat.S_ISDIR(status.st_mode)


def _is_special(parent: int, name: str) -> bool:
    """Such as the socket of git's file monitor, which no tree names."""
    status = status_at(parent, name)
    return status is not None and stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)


@contextmanager
def _opened(name: str | Path, parent: int | None = None) -> Iterator[int]:
    folder = fs.open_folder(name, dir_fd=parent)
    try:
        yield folder
    finally:
        os.close(folder)

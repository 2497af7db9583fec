"""Turns trees back into folders.

Build tools compare mtimes, which no tree holds. So pass `Snapshotter.stamps()`: a file whose bytes equal the
workspace's then gets that file's time, and is as fresh or as stale against the build outputs as it really is.
Any other file, and with no stamps every file that is written, gets the present time, and so is built again.
"""

import errno
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from workbench.api.workplace import WorkplaceError
from workbench.store.objects import MissingObject, ObjectStore
from workbench.system import fs
from workbench.workspace.copying.removal import open_folder, remove_at, remove_tree
from workbench.workspace.snapshotting.scan import Folder, by_folder
from workbench.workspace.snapshotting.statcache import Stamps, written
from workbench.workspace.snapshotting.trees import Entry, label, leads_to_folder, read_tree


class Mirror:
    """A folder that nothing else writes to, brought from one tree to the next."""

    def __init__(self, objects: ObjectStore, folder: Path) -> None:
        self._objects = objects
        self.folder = folder
        self._held: str | None = None
        self._times: dict[str, int] = {}
        self._dated_by: Stamps | None = None
        self._guessed: set[str] = set()  # the files that those stamps did not fit

    def sync(self, tree: str, stamps: Stamps | None = None) -> None:
        """Large files and rebuildable folders are not in a tree, and nothing stands in their place."""
        with _explained(self.folder):
            held, self._held = self._held, None  # so that a failure leads to a fresh start
            stale, self._dated_by = self._stale(stamps), None
            writer = _Writer(self._objects, stamps, self._times, stale=stale)
            if held is None or not self._update(writer, held, tree):
                self._times.clear()
                remove_tree(self.folder)
                self.folder.mkdir(parents=True)
                writer.write(self.folder, None, tree)
            self._held, self._dated_by, self._guessed = tree, stamps, writer.guessed

    def _stale(self, stamps: Stamps | None) -> set[str] | None:
        """The files whose time may be wrong though their bytes are right, with their folders. None: any."""
        if stamps is None or (old := self._dated_by) is None:
            return None
        files = self._guessed.union(old.keys() - stamps.keys(), (p for p in stamps if old.get(p) is not stamps[p]))
        return {prefix + name for prefix, names in by_folder(files).items() for name in names}

    def _update(self, writer: "_Writer", held: str, tree: str) -> bool:
        try:
            writer.write(self.folder, held, tree)
        except (OSError, MissingObject):  # the folder was disturbed, or its old tree was swept
            return False
        return True


def restore(
    objects: ObjectStore,
    tree: str | Folder,
    into: Path,
    stamps: Stamps | None = None,
    *,
    on_file: Callable[[], None] | None = None,
) -> None:
    """`into` is an empty folder, or does not exist yet. A `Folder` learns what a snapshot need not read again."""
    with _explained(into):
        into.mkdir(parents=True, exist_ok=True)
        if os.listdir(into):
            raise WorkplaceError(f"{into} is not empty. Choose an empty folder.")
        ref, folders = (tree, ()) if isinstance(tree, str) else (tree.ref, tree.walk())
        _Writer(objects, stamps, {}, on_file, folders=folders).write(into.resolve(), None, ref)


class _Writer:
    """Creates only new names, inside open folders, so no link can lead a write elsewhere."""

    def __init__(
        self,
        objects: ObjectStore,
        stamps: Stamps | None,
        times: dict[str, int],
        on_file: Callable[[], None] | None = None,
        stale: set[str] | None = None,
        folders: Iterable[Folder] = (),
    ) -> None:
        self._on_file = on_file
        self._stale = stale
        self.guessed: set[str] = set()
        self._folders = {folder.prefix: folder for folder in folders}
        self._objects = objects
        self._stamps = stamps
        self._times = times  # the mtimes that the files are known to have
        self._now = time.time_ns()
        self._top = ""

    def write(self, root: Path, before: str | None, after: str) -> None:
        self._top, folder = after, fs.open_folder(root)
        try:
            self._fill(folder, before, after, "")
        finally:
            os.close(folder)

    def _fill(self, folder: int, before: str | None, after: str, prefix: str) -> None:
        listed = self._folders.get(prefix)
        new = listed.entries if listed else read_tree(self._objects, after)
        old = new if before == after else read_tree(self._objects, before) if before else {}
        for name in old.keys() - new.keys():
            remove_at(folder, name)
        for name, entry in new.items():
            was, path = old.get(name), prefix + name
            if was and was != entry and not was.kind == entry.kind == "folder":
                remove_at(folder, name)
                was = None
            redate = self._stamps is not None and (self._stale is None or path in self._stale)
            if entry.kind == "folder" and (was != entry or redate):
                self._folder(folder, name, was, entry, path)
            elif entry.kind == "file" and was is None:
                status = self._file(folder, name, entry, path)
                if listed and (stat.S_IMODE(status.st_mode), status.st_size) == (entry.mode, entry.size):
                    listed.known[path] = written(status, entry.ref)
            elif entry.kind == "file" and redate:
                self._redate(folder, name, entry, path)
            elif entry.kind == "link" and was is None:
                to_folder = partial(leads_to_folder, self._objects, self._top, path)
                fs.symlink(entry.ref, name, dir_fd=folder, to_folder=to_folder)

    def _folder(self, parent: int, name: str, was: Entry | None, entry: Entry, path: str) -> None:
        if was is None:
            fs.mkdir(name, 0o700, dir_fd=parent)
        folder = open_folder(parent, name)
        try:
            self._fill(folder, was.ref if was else None, entry.ref, f"{path}/")
            if stat.S_IMODE(fs.fstat(folder).st_mode) != entry.mode:
                fs.fchmod(folder, entry.mode)
        finally:
            os.close(folder)

    def _file(self, folder: int, name: str, entry: Entry, path: str) -> os.stat_result:
        # The copy may have another owner, whose rights it must not hand out.
        mode, changed = entry.mode & ~(stat.S_ISUID | stat.S_ISGID), self._time(entry, path)
        created = fs.open_file(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode & 0o777, dir_fd=folder)
        try:
            self._objects.copy(entry.ref, created)
            fs.utime(created, (self._now, changed))
            if stat.S_IMODE((status := fs.fstat(created)).st_mode) != mode:
                fs.fchmod(created, mode)
                status = fs.fstat(created)
        finally:
            os.close(created)
        self._times[path] = changed
        if self._on_file:
            self._on_file()
        return status

    def _time(self, entry: Entry, path: str) -> int:
        known = self._stamps.get(path) if self._stamps else None
        if known and known.ref == entry.ref:
            return known.changed_ns
        self.guessed.add(path)
        return self._now

    def _redate(self, folder: int, name: str, entry: Entry, path: str) -> None:
        if self._times.get(path) != (changed := self._time(entry, path)):
            fs.utime(name, (self._now, changed), dir_fd=folder)
            self._times[path] = changed


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror
        if error.errno == errno.EEXIST and error.filename != str(folder):
            cause = "two of its names differ only in case or accents, and this disk takes them for one"
        if error.errno in (errno.EEXIST, errno.EINVAL, errno.EILSEQ, errno.EPERM) and error.filename:
            cause = f"{cause} ({label(str(error.filename2 or error.filename).rpartition(os.sep)[2])})"
        raise WorkplaceError(f"Cannot copy a snapshot to {folder}: {cause}. Mend that and retry.") from error
    except MissingObject as error:
        raise WorkplaceError(f"Cannot copy a snapshot to {folder}: part of it is gone. {error}") from error

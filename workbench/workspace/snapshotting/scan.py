"""One pass over a workspace that stores what it finds.

Everything is opened relative to its open folder and never through a link, so a folder that is swapped for a
link in mid-scan leads nowhere, and a path may be longer than the system's limit.
"""

import errno
import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import partial

from workbench.core.config import TOOL_CACHES
from workbench.store.objects import ObjectStore
from workbench.system import fs
from workbench.workspace.snapshotting.notices import Notices
from workbench.workspace.snapshotting.rebuildable import MARKS, is_rebuildable, status_mark
from workbench.workspace.snapshotting.statcache import Known, Stamps, learn, status_of
from workbench.workspace.snapshotting.trees import Entry, encode_tree, read_tree

DEEPEST = 200  # each level holds a descriptor and stack frames, here and in whatever reads the tree
_REPLACED = (errno.ELOOP, errno.ENOTDIR, errno.EINVAL, errno.ENXIO)
_EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


@dataclass
class Folder:
    """What a scan found in one folder. Once that scan has ended, it never changes."""

    prefix: str
    ref: str = ""
    entries: dict[str, Entry] = field(default_factory=dict)  # by name; all the rest is by path
    known: dict[str, Known] = field(default_factory=dict)
    below: dict[str, "Folder"] = field(default_factory=dict)
    live: dict[str, None] = field(default_factory=dict)
    omitted: dict[str, str] = field(default_factory=dict)
    restless: dict[str, None] = field(default_factory=dict)  # these can change with no notice in this folder

    def without(self, names: Iterable[str]) -> "Folder":
        rest = Folder(**{name: copy(part) for name, part in vars(self).items()})
        for name in names:
            rest.entries.pop(name, None)
            for by_path in (rest.known, rest.below, rest.live, rest.omitted, rest.restless):
                by_path.pop(self.prefix + name, None)
        return rest

    def walk(self) -> Iterator["Folder"]:
        ahead = [self]
        while ahead:
            yield (folder := ahead.pop())
            ahead += folder.below.values()


class Scan:
    """With `touched`, it looks only at those paths, and takes the rest from the scan before."""

    def __init__(
        self,
        objects: ObjectStore,
        rebuildable: Collection[str],
        before: Stamps,
        large: int,
        room: int,
        notices: Notices | None = None,
        touched: Iterable[str] | None = None,
    ) -> None:
        self._objects = objects
        self._rebuildable = rebuildable
        self._before = before
        self._large = large
        self._ceiling = objects.added + room
        self._notices = notices
        self._touched = None if touched is None else by_folder(touched)
        self.files_read = 0
        self.bytes_read = 0

    def names(self, opened: int, prefix: str, before: Folder | None) -> Collection[str]:
        """Those in an open folder that need a look."""
        if before and self._touched is not None:
            return self._touched.get(prefix, ())
        if self._notices:
            self._notices.watch(opened, prefix)
        listed = fs.listdir(opened)
        if not before:
            return listed
        gone = before.entries.keys() - listed
        return gone.union(_doubtful(opened, listed, before), (path[len(prefix) :] for path in before.omitted))

    def folder(self, opened: int, names: Collection[str], prefix: str, before: Folder | None) -> Folder:
        if before and not names:
            return before
        found = before.without(names) if before else Folder(prefix)
        for name in sorted(names):
            if entry := self._entry(opened, name, found, before and before.below.get(prefix + name)):
                found.entries[name] = entry
        if not before or found.entries != before.entries:
            found.ref = self._objects.put(encode_tree(found.entries), room=self._ceiling - self._objects.added)
        return found

    def _entry(self, folder: int, name: str, into: Folder, inner: Folder | None, tries: int = 3) -> Entry | None:
        path, status, opened, names = into.prefix + name, None, None, None
        try:
            try:
                status = fs.lstat(name, dir_fd=folder)
                if stat.S_ISLNK(status.st_mode):
                    return Entry("link", ref=fs.readlink(name, dir_fd=folder))
                if stat.S_ISDIR(status.st_mode):
                    if name in MARKS:
                        into.restless[path] = None
                    if is_rebuildable(path, self._rebuildable, partial(fs.exists, dir_fd=folder)):
                        return _leave_out(name, into)
                    if path.count("/") >= DEEPEST:
                        return _unread(path, into, status, f"nested more than {DEEPEST} folders deep")
                    opened = fs.open_folder(name, dir_fd=folder)
                    names = self.names(opened, f"{path}/", inner)
                else:
                    if status.st_nlink > 1:
                        into.restless[path] = None
                    if not self._needs_reading(path, status):
                        return self._without_reading(path, into, status)
                    opened = fs.open_to_read(name, dir_fd=folder)
            except FileNotFoundError:
                return None
            except OSError as error:
                if error.errno in _EXHAUSTED:
                    raise
                if error.errno in _REPLACED and tries:
                    return self._entry(folder, name, into, inner, tries - 1)
                return _unread(path, into, status, f"unreadable ({error.strerror})")
            # Errors from here on are the store's, and must not pass for an unreadable file.
            if names is None:
                return self._read(opened, path, into)
            below = into.below[path] = self.folder(opened, names, f"{path}/", inner)
            return Entry("folder", stat.S_IMODE(status.st_mode), ref=below.ref)
        finally:
            if opened is not None:
                os.close(opened)

    def _needs_reading(self, path: str, status: os.stat_result) -> bool:
        if not stat.S_ISREG(status.st_mode) or status.st_size > self._large:
            return False
        known = self._before.get(path)
        return not (known and known.settled and known.status == status_of(status))

    def _without_reading(self, path: str, into: Folder, status: os.stat_result) -> Entry | None:
        if not stat.S_ISREG(status.st_mode):
            into.omitted[path] = "a pipe, socket or device, not a regular file"
            return None
        if status.st_size > self._large:
            into.omitted[path] = f"too large to store ({status.st_size:,} bytes; the limit is {self._large:,})"
            into.live[path] = None
            return Entry("large", stat.S_IMODE(status.st_mode), status.st_size, status_mark(status))
        known = into.known[path] = self._before[path]
        return Entry("file", stat.S_IMODE(status.st_mode), known.size, known.ref)

    def _read(self, opened: int, path: str, into: Folder) -> Entry | None:
        now, status = time.time_ns(), fs.fstat(opened)
        if not self._needs_reading(path, status):  # it was replaced since the first look
            return self._without_reading(path, into, status)
        with open(opened, "rb", buffering=0, closefd=False) as file:
            ref = self._objects.put_open(file, room=self._ceiling - self._objects.added)
        size = self._objects.size(ref)
        into.known[path] = learn(self._before.get(path), status, now, ref, size)
        self.files_read += 1
        self.bytes_read += size
        return Entry("file", stat.S_IMODE(status.st_mode), size, ref)


def stored_folder(objects: ObjectStore, tree: str, prefix: str = "") -> Folder:
    """A tree as a scan would find it, but with nothing known of its files."""
    entries = read_tree(objects, tree)
    inner = {prefix + name: entry.ref for name, entry in entries.items() if entry.kind == "folder"}
    below = {path: stored_folder(objects, ref, f"{path}/") for path, ref in inner.items()}
    return Folder(prefix, tree, entries, below=below)


def _doubtful(opened: int, names: list[str], before: Folder) -> Iterator[str]:
    """All but the files that are as they were; the ctime stands for the mode too. Most of a scan's time goes here."""
    prefix, find, lstat = before.prefix, before.known.get, fs.lstat
    for name in names:
        try:
            if (
                (known := find(prefix + name))
                and known.settled
                and known.status == status_of(lstat(name, dir_fd=opened))
            ):
                continue
        except OSError:
            pass
        yield name


def by_folder(paths: Iterable[str]) -> dict[str, set[str]]:
    """By prefix: the names that are, or lead to, one of the paths."""
    names: dict[str, set[str]] = {}
    for path in paths:
        while path:
            path, slash, name = path.rpartition("/")
            names.setdefault(path + slash, set()).add(name)
    return names


def _leave_out(name: str, into: Folder) -> Entry | None:
    if name in TOOL_CACHES:  # not even named, so that running the tests changes no tree
        return None
    into.live[into.prefix + name] = None
    return Entry("rebuildable")


def _unread(path: str, into: Folder, status: os.stat_result | None, why: str) -> Entry:
    into.omitted[path], into.restless[path] = why, None
    return Entry("unread", stat.S_IMODE(status.st_mode), ref=status_mark(status)) if status else Entry("unread")

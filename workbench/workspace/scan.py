"""One pass over a workspace that stores what it finds.

Everything is opened relative to its open folder and never through a link, so a folder that is swapped for a
link in mid-scan leads nowhere, and a path may be longer than the system's limit.
"""

import errno
import os
import stat
import time
from collections.abc import Collection
from functools import partial

from workbench.core.config import TOOL_CACHES
from workbench.store.objects import ObjectStore
from workbench.workspace.rebuildable import is_rebuildable, status_mark
from workbench.workspace.statcache import Known, Stamps, learn, status_of
from workbench.workspace.trees import Entry, encode_tree, label

DEEPEST = 200  # each level holds a descriptor and stack frames, here and in whatever reads the tree
OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
_REPLACED = (errno.ELOOP, errno.ENOTDIR, errno.EINVAL, errno.ENXIO)
_EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class Scan:
    def __init__(self, objects: ObjectStore, rebuildable: Collection[str], before: Stamps, large: int, room: int):
        self._objects = objects
        self._rebuildable = rebuildable
        self._before = before
        self._large = large
        self._ceiling = objects.added + room
        self.known: dict[str, Known] = {}
        self.live: list[str] = []
        self.omitted: list[str] = []
        self.files_read = 0
        self.bytes_read = 0

    def folder(self, folder: int, names: list[str], prefix: str = "") -> str:
        entries = {}
        for name in sorted(names):
            if entry := self._entry(folder, name, prefix + name):
                entries[name] = entry
        return self._objects.put(encode_tree(entries), room=self._ceiling - self._objects.added)

    def _entry(self, folder: int, name: str, path: str, tries: int = 3) -> Entry | None:
        status, opened, names = None, None, None
        try:
            try:
                status = os.stat(name, dir_fd=folder, follow_symlinks=False)
                if stat.S_ISLNK(status.st_mode):
                    return Entry("link", ref=os.readlink(name, dir_fd=folder))
                if stat.S_ISDIR(status.st_mode):
                    if is_rebuildable(path, self._rebuildable, partial(_exists, folder)):
                        return self._leave_out(name, path)
                    if path.count("/") >= DEEPEST:
                        return self._unread(path, status, f"nested more than {DEEPEST} folders deep")
                    opened = os.open(name, OPEN_FOLDER, dir_fd=folder)
                    names = os.listdir(opened)
                elif self._needs_reading(path, status):
                    opened = os.open(name, _OPEN_FILE, dir_fd=folder)
                else:
                    return self._without_reading(path, status)
            except FileNotFoundError:
                return None
            except OSError as error:
                if error.errno in _EXHAUSTED:
                    raise
                if error.errno in _REPLACED and tries:
                    return self._entry(folder, name, path, tries - 1)
                return self._unread(path, status, f"unreadable ({error.strerror})")
            # Errors from here on are the store's, and must not pass for an unreadable file.
            if names is None:
                return self._read(opened, path)
            return Entry("folder", stat.S_IMODE(status.st_mode), ref=self.folder(opened, names, f"{path}/"))
        finally:
            if opened is not None:
                os.close(opened)

    def _needs_reading(self, path: str, status: os.stat_result) -> bool:
        if not stat.S_ISREG(status.st_mode) or status.st_size > self._large:
            return False
        known = self._before.get(path)
        return not (known and known.settled and known.status == status_of(status))

    def _without_reading(self, path: str, status: os.stat_result) -> Entry | None:
        if not stat.S_ISREG(status.st_mode):
            self._omit(path, "a pipe, socket or device, not a regular file")
            return None
        if status.st_size > self._large:
            self._omit(path, f"too large to store ({status.st_size:,} bytes; the limit is {self._large:,})")
            self.live.append(path)
            return Entry("large", stat.S_IMODE(status.st_mode), status.st_size, status_mark(status))
        known = self.known[path] = self._before[path]
        return Entry("file", stat.S_IMODE(status.st_mode), known.size, known.ref)

    def _read(self, opened: int, path: str) -> Entry | None:
        now, status = time.time_ns(), os.fstat(opened)
        if not self._needs_reading(path, status):  # it was replaced since the first look
            return self._without_reading(path, status)
        with open(opened, "rb", buffering=0, closefd=False) as file:
            ref = self._objects.put_open(file, room=self._ceiling - self._objects.added)
        size = self._objects.size(ref)
        self.known[path] = learn(self._before.get(path), status, now, ref, size)
        self.files_read += 1
        self.bytes_read += size
        return Entry("file", stat.S_IMODE(status.st_mode), size, ref)

    def _leave_out(self, name: str, path: str) -> Entry | None:
        if name in TOOL_CACHES:  # not even named, so that running the tests changes no tree
            return None
        self.live.append(path)
        return Entry("rebuildable")

    def _unread(self, path: str, status: os.stat_result | None, why: str) -> Entry:
        self._omit(path, why)
        return Entry("unread", stat.S_IMODE(status.st_mode), ref=status_mark(status)) if status else Entry("unread")

    def _omit(self, path: str, why: str) -> None:
        self.omitted.append(f"{label(path if len(path) <= 200 else f'{path[:100]}…{path[-99:]}')}: {why}")


def _exists(folder: int, path: str) -> bool:
    return os.access(path, os.F_OK, dir_fd=folder)

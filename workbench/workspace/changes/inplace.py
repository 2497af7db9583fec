"""Looks at and replaces one name in an open folder of the person's, never through a link."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.store.objects import CHUNK, ObjectStore
from workbench.system import fs
from workbench.workspace.snapshotting.statcache import SECOND, status_of
from workbench.workspace.snapshotting.trees import Entry

_PART = re.compile(r"\.workbench-[0-9a-f]{16}\.part")
_SET_ID = stat.S_ISUID | stat.S_ISGID


def status_at(folder: int, name: str) -> os.stat_result | None:
    try:
        return fs.lstat(name, dir_fd=folder)
    except FileNotFoundError:
        return None


def matches(folder: int, name: str, entry: Entry | None) -> bool:
    """Whether the name is that very file or link, or for None is absent."""
    status = status_at(folder, name)
    if status is None or entry is None:
        return status is None and entry is None
    if entry.kind == "link":
        return stat.S_ISLNK(status.st_mode) and fs.readlink(name, dir_fd=folder) == entry.ref
    same_mode = status.st_mode | _SET_ID == fs.kept_mode(stat.S_IFREG | entry.mode) | _SET_ID
    if entry.kind != "file" or not same_mode or status.st_size != entry.size:
        return False
    with open(fs.open_to_read(name, dir_fd=folder), "rb") as file:
        ref = hashlib.file_digest(file, "sha256").hexdigest()
    after = status_at(folder, name)  # reading takes time, in which it may have been saved again
    return ref == entry.ref and after is not None and status_of(after) == status_of(status)


def replace(objects: ObjectStore, folder: int, name: str, old: Entry | None, new: Entry) -> bool:
    """Atomic. False if the name is no longer `old`, which is looked at last of all."""
    part = _part(name)
    try:
        if new.kind == "link":
            fs.symlink(new.ref, part, dir_fd=folder)
        else:
            _write(objects, folder, part, new, status_at(folder, name))
        if unchanged := matches(folder, name, old):
            fs.replace(part, name, dir_fd=folder)
        return unchanged
    finally:
        discard_part(folder, name)


def discard_part(folder: int, name: str) -> None:
    with suppress(FileNotFoundError):
        fs.unlink(_part(name), dir_fd=folder)


def is_part(name: str) -> bool:
    return bool(_PART.fullmatch(name))


@contextmanager
def writable(folder: int | Path) -> Iterator[None]:
    """Lends the owner of a read-only folder the right to change it."""
    mode = stat.S_IMODE(fs.kept_mode(os.stat(folder).st_mode))
    if lent := mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(folder, mode | stat.S_IRWXU)
    try:
        yield
    finally:
        if lent:
            os.chmod(folder, mode)


def _part(name: str) -> str:
    """The same each time, so that the next try finds what a crash left."""
    return f".workbench-{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}.part"


def _write(objects: ObjectStore, folder: int, part: str, entry: Entry, old: os.stat_result | None) -> None:
    created = fs.open_file(part, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
    with open(created, "wb") as file, objects.open(entry.ref) as source:
        shutil.copyfileobj(source, file, CHUNK)
        file.flush()
        fs.give_to(created, old or os.fstat(folder))
        # A tree names no owner, so it cannot say whose rights these bits would hand out.
        fs.fchmod(created, entry.mode & (~_SET_ID | (old.st_mode if old else 0)))
        now = os.fstat(created).st_mtime_ns
        if old and old.st_size == entry.size and old.st_mtime_ns // SECOND == now // SECOND:
            fs.utime(created, (now, (now // SECOND + 1) * SECOND))  # Python's caches compare whole seconds
        fs.flush(created)

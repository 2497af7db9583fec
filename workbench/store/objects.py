"""Files and trees by the hash of their bytes, shared by all runs of a home.

An object is made read-only once it is known to be on the disk. Until then a power cut may have torn it,
so whoever did not write it checks its hash first.
"""

import hashlib
import os
import re
import stat
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, BinaryIO

from workbench.core.errors import WorkbenchError
from workbench.store.database import RESTORE, StoreError
from workbench.store.leases import Leases
from workbench.system import fs, locking

CHUNK = 1 << 20
_REF = re.compile("[0-9a-f]{64}")


class MissingObject(WorkbenchError):
    """The ref is malformed, or names nothing whole."""


class NoRoom(WorkbenchError):
    """A new object is larger than the room that its writer allowed."""


class ObjectStore:
    """Safe across threads and processes. What it puts is safe from sweeps for as long as it lives."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.leases = Leases(root / "leases")
        self.added = 0  # bytes of new objects that this store wrote
        self._tallied = 0
        self._unflushed: set[str] = set()
        self._mutex = threading.Lock()

    def put(self, data: bytes, *, room: int | None = None) -> str:
        ref = hashlib.sha256(data).hexdigest()
        with self.leases.writing():
            if not self._adopt(ref):
                self._write([data], len(data), room, ref)
        return ref

    def put_open(self, file: IO[bytes], *, room: int | None = None) -> str:
        """The ref always names the bytes that were stored, even if the file changes meanwhile."""
        size = os.fstat(file.fileno()).st_size
        if size <= CHUNK:
            return self.put(b"".join(_chunks(file, size)), room=room)
        ref = _hash(file, size)
        with self.leases.writing():
            return ref if self._adopt(ref) else self._write(_chunks(file, size), size, room)

    def flush(self) -> None:
        """Makes all that was put durable. Call it before committing an event that names an object."""
        if not self._unflushed:
            return
        with self.leases.writing(), self._mutex:
            paths = [path for path in map(self._path, self._unflushed) if os.access(path, os.F_OK)]
            fs.flush_all(self.root, paths)
            for path in paths:
                os.chmod(path, stat.S_IRUSR)
            self._tally()
            self._unflushed.clear()

    def get(self, ref: str) -> bytes:
        with self.open(ref) as file:
            return file.read()

    def open(self, ref: str) -> BinaryIO:
        self.size(ref)
        try:
            return open(self._path(ref), "rb")
        except PermissionError as error:
            raise _barred(error) from error

    def copy(self, ref: str, target: int) -> None:
        """Writes it to an open file. A fork does this for every file, so it takes as few steps as it can."""
        try:
            source = fs.open_file(self._path(ref) if _REF.fullmatch(ref) else "", os.O_RDONLY)
        except FileNotFoundError:
            raise _missing(ref) from None
        except PermissionError as error:
            raise _barred(error) from error
        try:
            status = os.fstat(source)
            left = self.size(ref) if status.st_mode & stat.S_IWUSR else status.st_size
            while left > 0 and (chunk := os.read(source, min(left, CHUNK))):
                left -= len(chunk)
                _write_all(target, chunk)
        finally:
            os.close(source)

    def size(self, ref: str) -> int:
        if (status := self._whole(ref)) is None:
            raise _missing(ref)
        return status.st_size

    def has(self, ref: str) -> bool:
        return self._whole(ref) is not None

    def usage(self) -> int:
        """Bytes in the store. What a killed writer never flushed counts from the next sweep on."""
        with self.leases.writing(), self._mutex:
            return self._tally()

    def remove_except(self, keep: set[str]) -> int:
        """Returns the bytes freed. It heeds no lease: `workspace.collect` is the safe way in."""
        freed = 0
        with self.leases.sweeping(), self._mutex:
            (self.root / "usage").unlink(missing_ok=True)
            unwanted = [path for path in self.root.glob("??/*") if path.parent.name + path.name not in keep]
            for path in (*unwanted, *self.root.glob("*.part")):
                freed += path.stat().st_size
                fs.unlink(path)
        return freed

    def _path(self, ref: str) -> str:
        return f"{self.root}/{ref[:2]}/{ref[2:]}"

    def _whole(self, ref: str) -> os.stat_result | None:
        if not _REF.fullmatch(ref):
            return None
        try:
            status = os.stat(self._path(ref))
            if not status.st_mode & stat.S_IWUSR or ref in self._unflushed:
                return status
            with open(self._path(ref), "rb") as file:
                return status if _hash(file, status.st_size) == ref else None
        except FileNotFoundError:
            return None
        except PermissionError as error:
            raise _barred(error) from error

    def _adopt(self, ref: str) -> bool:
        if (status := self._whole(ref)) is None:
            return False
        self.leases.hold(ref)
        if status.st_mode & stat.S_IWUSR:  # its writer may never flush it
            with self._mutex:
                self._unflushed.add(ref)
        return True

    def _write(self, chunks: Iterable[bytes], size: int, room: int | None, ref: str | None = None) -> str:
        """`ref` is given for bytes that cannot have changed since they were hashed."""
        if room is not None and size > room:
            raise NoRoom(f"No room for {size:,} more bytes.")
        digest = hashlib.sha256()
        part = f"{self.root}/{os.urandom(12).hex()}.part"
        descriptor = fs.open_file(part, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            try:
                for chunk in chunks:
                    if not ref:
                        digest.update(chunk)
                    _write_all(descriptor, chunk)
            finally:
                os.close(descriptor)
            ref = ref or digest.hexdigest()
            self.leases.hold(ref)
            self._publish(part, ref, size)
        finally:
            with suppress(FileNotFoundError):
                fs.unlink(part)
        return ref

    def _publish(self, part: str, ref: str, size: int) -> None:
        path = self._path(ref)
        if not os.access(folder := f"{self.root}/{ref[:2]}", os.F_OK):
            with suppress(FileExistsError):
                os.mkdir(folder, 0o700)
        try:
            fs.name_once(part, path)  # or unflushed bytes could take the place of another writer's durable ones
        except OSError:
            if self._adopt(ref):
                return
            fs.replace(part, path)  # what is there is torn, or the file system has no hard links
        with self._mutex:
            self._unflushed.add(ref)
            self.added += size

    def _tally(self) -> int:
        """Adds this store's new bytes to the shared total, which is counted afresh when it is lost."""
        with locking.lockable(self.root / "usage") as opened, open(opened, "r+b", closefd=False) as file:
            locking.lock(opened)
            if (recorded := file.read()).isdigit():
                total = int(recorded) + self.added - self._tallied
            else:
                total = sum(path.stat().st_size for path in self.root.glob("??/*"))
            file.seek(0)
            file.write(b"%020d" % total)
            file.truncate()
        self._tallied = self.added
        return total


def _missing(ref: str) -> MissingObject:
    return MissingObject(f"Nothing is stored under {ref[:80]!r}. {RESTORE}")


def _barred(error: PermissionError) -> StoreError:
    return StoreError(f"You have no permission to read {error.filename}. Check its owner and its mode.")


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _chunks(file: IO[bytes], size: int) -> Iterator[bytes]:
    """No more than `size` bytes, so that a file that keeps growing has an end."""
    file.seek(0)
    while size and (chunk := file.read(min(size, CHUNK))):
        size -= len(chunk)
        yield chunk


def _hash(file: IO[bytes], size: int) -> str:
    digest = hashlib.sha256()
    for chunk in _chunks(file, size):
        digest.update(chunk)
    return digest.hexdigest()

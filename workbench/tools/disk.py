"""Opens and replaces the files that FileAccess resolved.

A resolved path has no link in it. One that a background process swaps in afterwards could lead out of the
sandbox, so every folder on the way is opened without following links.
"""

import errno
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from workbench.core.text import one_line
from workbench.system import fs
from workbench.tools.base import ToolError
from workbench.workspace.snapshotting.trees import label

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
_CAUSES = {
    errno.ENOENT: "it does not exist. Check the path, or list its folder with read_file",
    errno.ENOTDIR: "a part of the path is not a folder",
    errno.EISDIR: "it is a folder",
}


@contextmanager
def explained(verb: str, path: str) -> Iterator[None]:
    """Turns the system's errors into the model's, which name the path as the model did."""
    try:
        if not path or b"\0" in os.fsencode(path):
            raise ToolError("`path` must name a file or folder.", "invalid")
        yield
    except UnicodeEncodeError as error:
        raise ToolError(f"Cannot {verb} {named(path)}: the call holds text that is not Unicode.", "invalid") from error
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror or str(error))
        raise ToolError(f"Cannot {verb} {named(path)}: {cause}.") from error


def named(path: str) -> str:
    return one_line(path, 300) if len(path) > 300 or not path.isascii() else label(path)


def open_regular(path: Path) -> BinaryIO:
    """Never blocks, and never opens a device, which can itself have effects."""
    with _parent(path) as folder:
        _require_regular(fs.lstat(path.name or ".", dir_fd=folder))
        opened = fs.open_to_read(path.name, dir_fd=folder)
    try:
        _require_regular(os.fstat(opened))
    except OSError:
        os.close(opened)
        raise
    return open(opened, "rb")


def replace(path: Path, data: bytes) -> None:
    """Atomic. It creates missing folders, and keeps the mode and, where it may, the owner."""
    with _parent(path, create=True) as folder:
        try:
            old = fs.lstat(path.name or ".", dir_fd=folder)
            _require_regular(old)
        except FileNotFoundError:
            old = None
        part = f".{uuid.uuid4().hex}.part"
        unnamed = _open_unnamed(folder)
        opened = unnamed or fs.open_file(part, _CREATE, 0o600 if old else 0o666, dir_fd=folder)
        try:
            with open(opened, "wb") as file:
                file.write(data)
                file.flush()
                if old:
                    fs.give_to(opened, old)
                    fs.fchmod(opened, stat.S_IMODE(old.st_mode))
                fs.flush(opened)
                if unnamed:
                    os.link(f"/proc/self/fd/{opened}", part, dst_dir_fd=folder, follow_symlinks=True)
            fs.replace(part, path.name, dir_fd=folder)
        finally:
            with suppress(FileNotFoundError):
                fs.unlink(part, dir_fd=folder)


def require_replaceable(path: Path) -> None:
    """Raises what `replace` would for want of rights, and changes nothing."""
    if not os.access(next(folder for folder in path.parents if folder.exists()), os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def _open_unnamed(folder: int) -> int | None:
    """Where the system has them, so that a worker killed in mid-write leaves no file behind."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
        with suppress(OSError):
            return os.open(".", os.O_TMPFILE | os.O_WRONLY, 0o666, dir_fd=folder)
    return None


def _require_regular(status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file, but a pipe, socket, device or link loop")


@contextmanager
def _parent(path: Path, *, create: bool = False) -> Iterator[int]:
    folder = fs.open_folder(path.anchor, passing=True)
    try:
        for name in path.parts[1:-1]:
            try:
                inner = fs.open_folder(name, dir_fd=folder, passing=True)
            except FileNotFoundError:
                if not create:
                    raise
                with suppress(FileExistsError):
                    fs.mkdir(name, dir_fd=folder)
                inner = fs.open_folder(name, dir_fd=folder, passing=True)
            os.close(folder)
            folder = inner
        yield folder
    finally:
        os.close(folder)

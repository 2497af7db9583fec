"""Linux and macOS."""

import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

assert sys.platform != "win32"

_FOLDER = os.O_RDONLY | os.O_DIRECTORY
_PASSING = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY
# Above this, one flush of the whole file system is cheaper than one for each file.
_FEW = 64

fchmod = os.fchmod
fstat = os.fstat
listdir = os.listdir
lstat = os.lstat
mkdir = os.mkdir
readlink = os.readlink
rmdir = os.rmdir
unlink = os.unlink


def open_file(name: str | Path, flags: int, mode: int = 0o666, *, dir_fd: int | None = None) -> int:
    """As bytes. It can be deleted while it is open."""
    return os.open(name, flags, mode, dir_fd=dir_fd)


def open_to_read(name: str | Path, *, dir_fd: int | None = None, follow: bool = False) -> int:
    """Never blocks, though it be a pipe."""
    return os.open(name, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY | (0 if follow else os.O_NOFOLLOW), dir_fd=dir_fd)


def open_folder(name: str | Path, *, dir_fd: int | None = None, follow: bool = False, passing: bool = False) -> int:
    """`passing`: it will not be listed, so it need not be readable."""
    return os.open(name, (_PASSING if passing else _FOLDER) | (0 if follow else os.O_NOFOLLOW), dir_fd=dir_fd)


def exists(path: str, *, dir_fd: int) -> bool:
    """It may be several steps below the folder."""
    return os.access(path, os.F_OK, dir_fd=dir_fd)


def is_link(path: Path | os.DirEntry[str]) -> bool:
    return path.is_symlink()


def symlink(
    target: str, name: str | Path, *, dir_fd: int | None = None, to_folder: Callable[[], bool] = lambda: False
) -> None:
    """`to_folder` is asked where links are of two kinds, about a target that may not be there yet."""
    os.symlink(target, name, dir_fd=dir_fd)


def replace(source: str | Path, target: str | Path, *, dir_fd: int | None = None) -> None:
    os.replace(source, target, src_dir_fd=dir_fd, dst_dir_fd=dir_fd)


def name_once(draft: str | Path, target: str | Path) -> None:
    """Fails if the target exists. The draft's own name may remain."""
    os.link(draft, target)


def utime(file: int | str, ns: tuple[int, int], *, dir_fd: int | None = None) -> None:
    os.utime(file, ns=ns, dir_fd=dir_fd, follow_symlinks=isinstance(file, int))


def kept_mode(mode: int) -> int:
    """What `fstat` gives after `fchmod`. Both modes hold the kind of file too."""
    return mode


def give_to(opened: int, owner: os.stat_result) -> None:
    """So that what root writes in a person's folder is still theirs."""
    with suppress(OSError):
        os.fchown(opened, owner.st_uid, owner.st_gid)


def is_root() -> bool:
    return os.geteuid() == 0


def account_home() -> str:
    """Whatever the environment says."""
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:  # a container's user may have no entry
        return "/nonexistent"


def flush(opened: int) -> None:
    """Forces a file that is open for writing, or a folder, to the disk."""
    os.fsync(opened)
    if sys.platform == "darwin":  # whose fsync leaves it in the drive's cache
        import fcntl

        with suppress(OSError):  # not every file system can
            fcntl.fcntl(opened, fcntl.F_FULLFSYNC)


def flush_all(root: Path, files: Collection[str]) -> None:
    """The files lie one folder below `root`, and their names become durable with them."""
    if len(files) > _FEW and _on(root, _flush_file_system):
        return
    for path in (*files, *{os.path.dirname(file) for file in files}):
        _on(path, os.fsync)
    _on(root, flush)  # which empties the drive's cache for them all


def _on(path: str | Path, do: Callable[[int], bool | None]) -> bool | None:
    opened = os.open(path, os.O_RDONLY)
    try:
        return do(opened)
    finally:
        os.close(opened)


def _flush_file_system(opened: int) -> bool:
    import ctypes

    return sys.platform == "linux" and bool(ctypes.CDLL(None).syncfs(opened) == 0)

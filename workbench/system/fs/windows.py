"""Windows. A name is joined to the real path of its open folder, which nobody can move or swap meanwhile.

A junction counts as a link, a mode says only whether a file is read-only, and the ctime is that of the last change.
"""

import _winapi
import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.core.filenames import unfit_for_windows
from workbench.system.fs import kernel

assert sys.platform == "win32"

_LINKS = (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
_DENIED, _IN_USE, _NO_PRIVILEGE = 5, 32, 1314
_PAUSES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.3, 0.5)


def open_file(name: str | Path, flags: int, mode: int = 0o666, *, dir_fd: int | None = None) -> int:
    """It takes no O_APPEND."""
    access = kernel.WRITE if flags & os.O_WRONLY else kernel.READ | (kernel.WRITE if flags & os.O_RDWR else 0)
    if flags & os.O_EXCL:
        return kernel.create(_path(name, dir_fd, new=True), access, kernel.CREATE_NEW)
    how = kernel.CREATE_ALWAYS if flags & os.O_TRUNC else kernel.OPEN_ALWAYS
    return kernel.create(_path(name, dir_fd), access, how if flags & os.O_CREAT else kernel.OPEN_EXISTING, follow=True)


def open_to_read(name: str | Path, *, dir_fd: int | None = None, follow: bool = False) -> int:
    return _open(_path(name, dir_fd), kernel.READ, follow=follow)


def open_folder(name: str | Path, *, dir_fd: int | None = None, follow: bool = False, passing: bool = False) -> int:
    path = os.path.dirname(kernel.path_of(dir_fd)) if name == ".." and dir_fd is not None else _path(name, dir_fd)
    opened = _open(path, kernel.LOOK if passing else kernel.LIST, follow=follow, pin=True)
    if not stat.S_ISDIR(os.fstat(opened).st_mode):
        os.close(opened)
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(name))
    return opened


def fstat(opened: int) -> os.stat_result:
    status, facts = os.fstat(opened), kernel.facts(opened)
    mode = stat.S_IFLNK | 0o777 if facts.tag in _LINKS else kept_mode(status.st_mode)
    times = {"st_atime_ns": status.st_atime_ns, "st_mtime_ns": status.st_mtime_ns, "st_ctime_ns": facts.changed_ns}
    return os.stat_result((mode, *status[1:9], facts.changed_ns // 10**9), times)


def lstat(name: str | Path, *, dir_fd: int | None = None) -> os.stat_result:
    with _looking(_path(name, dir_fd)) as opened:
        return fstat(opened)


def exists(path: str, *, dir_fd: int) -> bool:
    return os.path.exists(os.path.join(kernel.path_of(dir_fd), *path.split("/")))


def listdir(folder: int) -> list[str]:
    return os.listdir(kernel.path_of(folder))


def mkdir(name: str, mode: int = 0o777, *, dir_fd: int) -> None:
    os.mkdir(_path(name, dir_fd, new=True))  # it inherits its rights, as its neighbours did


def rmdir(name: str, *, dir_fd: int) -> None:
    _insist(os.rmdir, _path(name, dir_fd))


def unlink(name: str | Path, *, dir_fd: int | None = None) -> None:
    _insist(os.unlink, _path(name, dir_fd))


def replace(source: str | Path, target: str | Path, *, dir_fd: int | None = None) -> None:
    _insist(lambda path: os.replace(_path(source, dir_fd), path), _path(target, dir_fd, new=True))


def name_once(draft: str | Path, target: str | Path) -> None:
    os.rename(draft, target)


def is_link(path: Path | os.DirEntry[str]) -> bool:
    try:
        return (path.lstat() if isinstance(path, Path) else path.stat(follow_symlinks=False)).st_reparse_tag in _LINKS
    except (FileNotFoundError, NotADirectoryError):
        return False


def readlink(name: str | Path, *, dir_fd: int | None = None) -> str:
    """With forward slashes, as a tree has it."""
    target = os.readlink(_path(name, dir_fd)).replace("\\", "/")
    return "//" + target[8:] if target.startswith("//?/UNC/") else target[4:] if target[5:6] == ":" else target


def symlink(
    target: str, name: str | Path, *, dir_fd: int | None = None, to_folder: Callable[[], bool] = lambda: False
) -> None:
    path, target = _path(name, dir_fd, new=True), target.replace("/", "\\")
    try:
        os.symlink(target, path, to_folder())
    except OSError as error:
        if error.winerror != _NO_PRIVILEGE:
            raise
        if not (os.path.isabs(target) and os.path.isdir(target)):
            raise PermissionError(errno.EPERM, "Windows makes links only in Developer Mode", path) from error
        _winapi.CreateJunction(target, path)


def utime(file: int | str, ns: tuple[int, int], *, dir_fd: int | None = None) -> None:
    if isinstance(file, int):
        kernel.set_times(file, ns)
    else:
        with _looking(_path(file, dir_fd), kernel.SET) as opened:
            kernel.set_times(opened, ns)


def fchmod(opened: int, mode: int) -> None:
    if not stat.S_ISDIR(os.fstat(opened).st_mode):
        _set_read_only(opened, not mode & stat.S_IWUSR)


def kept_mode(mode: int) -> int:
    return stat.S_IFMT(mode) | (0o755 if stat.S_ISDIR(mode) else 0o644 if mode & stat.S_IWUSR else 0o444)


def give_to(opened: int, owner: os.stat_result) -> None:
    """A new file has the rights of its folder, whoever writes it."""


def is_root() -> bool:
    return False


def account_home() -> str:
    return os.path.expanduser("~")


def flush(opened: int) -> None:
    if not stat.S_ISDIR(os.fstat(opened).st_mode):  # NTFS keeps names in its journal
        os.fsync(opened)


def flush_all(root: Path, files: Collection[str]) -> None:
    for path in files:
        try:
            with _looking(path, kernel.WRITE) as opened:
                os.fsync(opened)
        except PermissionError:
            if os.access(path, os.W_OK):  # or else another writer has flushed and sealed it
                raise


def _path(name: str | Path, folder: int | None, *, new: bool = False) -> str:
    if folder is None:
        return str(name)
    # Anything that is there can be reached, but a separator or a stream's colon would lead elsewhere.
    if (new or name == ".." or any(sign in str(name) for sign in "\\/:")) and (why := unfit_for_windows(str(name))):
        raise OSError(errno.EINVAL, why, str(name))
    return kernel.path_of(folder) if name == "." else os.path.join(kernel.path_of(folder), name)


def _open(path: str, access: int, *, follow: bool, pin: bool = False) -> int:
    opened = kernel.create(path, access, follow=follow, pin=pin)
    if follow or not (tag := kernel.facts(opened).tag):
        return opened
    try:
        if tag in _LINKS:
            raise OSError(errno.ELOOP, "it is a link", path)
        return kernel.create(path, access, follow=True, pin=pin)  # such as a file that OneDrive fetches on demand
    finally:
        os.close(opened)


@contextmanager
def _looking(path: str, access: int = kernel.LOOK) -> Iterator[int]:
    opened = kernel.create(path, access)
    try:
        yield opened
    finally:
        os.close(opened)


def _set_read_only(opened: int, wanted: bool) -> bool:
    """Whether that changed it."""
    attributes = os.fstat(opened).st_file_attributes
    if differs := bool(attributes & stat.FILE_ATTRIBUTE_READONLY) != wanted:
        kernel.set_attributes(opened, attributes ^ stat.FILE_ATTRIBUTE_READONLY)
    return differs


def _insist(remove: Callable[[str], None], path: str) -> None:
    """A read-only file cannot go, nor one that is open, as it often is for a moment in a reader or a virus scanner."""
    unsealed = False
    for pause in _PAUSES:
        try:
            return remove(path)
        except PermissionError as error:
            if error.winerror not in (_DENIED, _IN_USE):
                raise
            refusal = error
        with suppress(OSError), _looking(path, kernel.SET) as opened:
            unsealed |= _set_read_only(opened, False)
        time.sleep(pause)
    if unsealed:
        with suppress(OSError), _looking(path, kernel.SET) as opened:
            _set_read_only(opened, True)
    raise refusal

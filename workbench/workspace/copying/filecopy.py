"""Copies live files with their modes and times."""

import contextlib
import errno
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from workbench.system import fs
from workbench.workspace.snapshotting.scan import DEEPEST
from workbench.workspace.snapshotting.trees import label


class Copier:
    """Bytes, never hard links: a write through one would reach the original. Links are copied as links."""

    def __init__(self, root: Path, on_file: Callable[[], None] = lambda: None) -> None:
        self._root, self._on_file = root, on_file
        self.notes: list[str] = []

    def copy(self, source: Path, target: Path) -> None:
        """`target` lies in the root. It does not exist, or both are real folders, which are then merged."""
        try:
            mode = fs.lstat(source).st_mode
            if stat.S_ISDIR(mode):
                self._folder(source, target)
                return
            if stat.S_ISLNK(mode):
                self._link(source, target)
            elif stat.S_ISREG(mode):
                shutil.copy2(source, target, follow_symlinks=False)
            else:
                self._skip(target, "it is a pipe, socket or device")
        except OSError as error:
            # The folder is live, and not all of it need be ours. A fault on the target's side is no such case.
            ours = error.filename is not None and Path(error.filename).is_relative_to(self._root)
            if error.errno == errno.ENAMETOOLONG:
                self._skip(target, "its path is too long")
            elif ours or error.errno not in (errno.ENOENT, errno.EACCES):
                raise
            else:
                self._skip(target, "it cannot be read" if error.errno == errno.EACCES else "it is gone")
        self._on_file()

    def _folder(self, source: Path, target: Path) -> None:
        if len(target.parts) - len(self._root.parts) > DEEPEST:
            self._skip(target, f"it is nested more than {DEEPEST} folders deep")
            return
        names = sorted(os.listdir(source))
        target.mkdir(0o700, exist_ok=True)
        for name in names:
            self.copy(source / name, target / name)
        shutil.copystat(source, target)

    def _link(self, source: Path, target: Path) -> None:
        try:
            fs.symlink(fs.readlink(source), target, to_folder=source.is_dir)
        except OSError as error:
            if error.errno != errno.EPERM:
                raise
            self._skip(target, f"no link can be made there ({error.strerror})")
        else:
            shutil.copystat(source, target, follow_symlinks=False)

    def _skip(self, target: Path, why: str) -> None:
        self.notes.append(f"{label(target.relative_to(self._root).as_posix())} was not copied: {why}.")


def count_files(path: Path, depth: int = 0) -> int:
    if not os.path.isdir(path) or fs.is_link(path):
        return 1
    try:
        return sum(count_files(path / name, depth + 1) for name in os.listdir(path)) if depth <= DEEPEST else 0
    except OSError:
        return 1


def is_direct(path: Path) -> bool:
    """No link lies on the way, nor is it one."""
    return os.path.realpath(path) == str(path)


def copy_into(root: Path, relative: Path, source: Path) -> None:
    """For a view, whose snapshot may have something else in that place."""
    target = root / relative
    if is_direct(target) and not os.path.lexists(target):
        with contextlib.suppress(NotADirectoryError, FileExistsError, PermissionError):
            target.parent.mkdir(parents=True, exist_ok=True)
            Copier(root).copy(source, target)

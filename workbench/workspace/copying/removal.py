"""Removes private folders, whatever a command left in them: any modes, any depth, links to anywhere."""

import os
import stat
from pathlib import Path

from workbench.system import fs


def remove_tree(path: Path) -> None:
    """A link is removed, not followed. A missing path is no error."""
    try:
        parent = fs.open_folder(path.parent, follow=True)
    except FileNotFoundError:
        return
    try:
        remove_at(parent, path.name)
    finally:
        os.close(parent)


def remove_at(parent: int, name: str) -> None:
    # It climbs back through "..", so that depth costs neither descriptors nor stack.
    folder = os.dup(parent)
    ahead = [name]
    trail: list[tuple[os.stat_result, str, list[str]]] = []
    try:
        while ahead or trail:
            if not ahead:
                expected, emptied, ahead = trail.pop()
                folder = _move(folder, fs.open_folder("..", dir_fd=folder))
                if not os.path.samestat(os.fstat(folder), expected):
                    raise OSError(0, "a folder was moved while it was being removed")
                fs.rmdir(emptied, dir_fd=folder)
            elif not _unlink(folder, child := ahead.pop()):
                trail.append((os.fstat(folder), child, ahead))
                folder = _move(folder, open_folder(folder, child))
                ahead = fs.listdir(folder)
    finally:
        os.close(folder)


def open_folder(parent: int, name: str) -> int:
    """Opens a real folder, and gives its owner the rights to change it."""
    mode = fs.lstat(name, dir_fd=parent).st_mode
    if stat.S_ISDIR(mode) and mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(name, stat.S_IRWXU, dir_fd=parent)
    return fs.open_folder(name, dir_fd=parent)


def _unlink(folder: int, name: str) -> bool:
    """False for a real folder."""
    try:
        if stat.S_ISDIR(fs.lstat(name, dir_fd=folder).st_mode):
            return False
        fs.unlink(name, dir_fd=folder)
    except FileNotFoundError:
        pass
    return True


def _move(old: int, new: int) -> int:
    os.close(old)
    return new

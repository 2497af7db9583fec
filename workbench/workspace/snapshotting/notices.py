"""What the system says has changed in a workspace, so that a snapshot need not look at every file."""

import os
from contextlib import suppress
from pathlib import Path

try:
    from inotify_simple import INotify, flags
except ImportError:  # not Linux
    INotify = None

# On others, such as NFS, FUSE and a virtual machine's shared folders, files change with no word of it.
_LOCAL = {"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "bcachefs", "tmpfs", "overlay"}
_MOST_FOLDERS = 20_000


class Notices:
    """Once anything keeps it from hearing of every folder, it is deaf for good, and gives its watches back."""

    def __init__(self) -> None:
        self._inotify = None
        self._folders: dict[int, str] = {}  # a watch's number: its folder's prefix
        self._devices: set[int] = set()
        self._most = 0
        with suppress(OSError, ValueError):
            # The person's editor needs watches too.
            self._most = min(_MOST_FOLDERS, int(Path("/proc/sys/fs/inotify/max_user_watches").read_bytes()) // 4)
            self._inotify = INotify() if INotify else None

    def watch(self, folder: int, prefix: str) -> None:
        """Call it before the open folder is listed, so that no change falls between the two."""
        if self._inotify is None:
            return
        # A write through a memory map is told only as the file is closed.
        writes = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
        names = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        with suppress(OSError):
            if self._is_local(folder) and len(self._folders) < self._most:
                number = self._inotify.add_watch(f"/proc/self/fd/{folder}", writes | names)
                if self._folders.setdefault(number, prefix) == prefix:
                    return
        self.close()  # also for a folder that is mounted in two places

    def changed(self) -> set[str] | None:
        """The files that were touched since the last call. None: only a scan can tell."""
        if self._inotify is None:
            return None
        paths, sure = set(), True
        for event in self._inotify.read(timeout=0):
            prefix = self._folders.get(event.wd)
            # IGNORED is all that is said of a deleted root, and a new one may get the same inode.
            if event.mask & (flags.ISDIR | flags.IGNORED | flags.Q_OVERFLOW | flags.UNMOUNT):
                sure = False
            elif prefix is not None and event.name:
                paths.add(prefix + event.name)
        if not sure:  # folders may have moved; the scan names each anew
            self._folders.clear()
        return paths if sure else None

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
        self._inotify = None

    def _is_local(self, folder: int) -> bool:
        if (device := os.fstat(folder).st_dev) not in self._devices:
            mount = Path(f"/proc/self/fdinfo/{folder}").read_text().partition("mnt_id:")[2].split()[:1]
            rows = (row.split() for row in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines())
            if not any(row[:1] == mount and row[row.index("-") + 1] in _LOCAL for row in rows):
                return False
            self._devices.add(device)
        return True

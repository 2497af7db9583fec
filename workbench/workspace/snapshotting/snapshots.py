"""Takes snapshots of a workspace, which it only ever reads."""

import errno
import os
import threading
from collections.abc import Sequence
from pathlib import Path

from workbench.api.workplace import WorkplaceError
from workbench.core.results import Snapshot
from workbench.store.objects import NoRoom, ObjectStore
from workbench.system import fs
from workbench.workspace import faults
from workbench.workspace.snapshotting import statcache
from workbench.workspace.snapshotting.notices import Notices
from workbench.workspace.snapshotting.rebuildable import fingerprint
from workbench.workspace.snapshotting.scan import Folder, Scan
from workbench.workspace.snapshotting.statcache import Known, Stamps
from workbench.workspace.snapshotting.trees import label

QUOTA_BYTES = 20_000_000_000
LARGE_FILE_BYTES = 100_000_000
MOST_OMITTED = 50
WATCH_FROM = 500  # files; fewer are all looked at in a millisecond or two


class Snapshotter:
    """Synchronous, and safe to call from several threads."""

    def __init__(
        self,
        objects: ObjectStore,
        root: Path,
        rebuildable: Sequence[str],
        cache_file: Path,
        *,
        quota_bytes: int = QUOTA_BYTES,
        large_file_bytes: int = LARGE_FILE_BYTES,
    ) -> None:
        self._objects = objects
        self._root = root
        self._rebuildable = frozenset(rebuildable)
        self._cache_file = cache_file
        self.quota_bytes = quota_bytes
        self._large = large_file_bytes
        self._mutex = threading.Lock()
        self._top: Folder | None = None
        self._top_id = (0, 0)
        self._restless: set[str] = set()
        self._notices: Notices | None = None
        self._known: Stamps = {}
        self._live: list[str] = []
        self._unsaved = 0.0

    def take(self, *, quick: bool = False) -> Snapshot:
        """The tree is durable on return.

        A quick one looks only where the system has told of a change. It can miss a write through a memory map
        that is still open, or through a new hard link that is elsewhere or gone again. A thorough one finds both.
        """
        try:
            with self._mutex, self._objects.leases.writing():
                return self._take(quick)
        except NoRoom as error:
            raise WorkplaceError(
                f"A snapshot of {self._root} would pass the storage quota of {self.quota_bytes:,} bytes. "
                "Delete old runs, move bulky files out of the workspace or raise the setting storage_gb, then resume."
            ) from error
        except OSError as error:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            mend = "Free some space or delete old runs" if full else "Mend that"
            raise WorkplaceError(
                f"Cannot store a snapshot of {self._root} in {self._objects.root}: {error.strerror}. "
                f"{mend}, then resume."
            ) from error

    def start_from(self, top: Folder) -> None:
        """The folder was restored from that tree, which the store holds. The next take reads only what differs."""
        status = os.stat(self._root)
        self._top_id = (status.st_dev, status.st_ino)
        self._keep(top)
        self._unsaved = len(self._known)

    def close(self) -> None:
        """Gives the system's watches back. It can still be used."""
        with self._mutex:
            if self._notices:
                self._notices.close()
            self._notices = None

    def live_folders(self) -> list[str]:
        """The rebuildable folders, tool caches apart, and the files too large to store, as of the last take."""
        return list(self._live)

    def surroundings(self) -> str:
        """A fingerprint of what the live folders hold now."""
        return fingerprint(self._root, self._live)

    def stamps(self) -> Stamps:
        """When each file last changed, as of the last take. Give it to `Mirror.sync` and `restore`."""
        return self._known

    def _take(self, quick: bool) -> Snapshot:
        objects, before, top = self._objects, self._known, self._top
        self._top = None  # a scan that fails has used up its notices
        if not top or not objects.leases.holds(top.ref, tree=True):  # so a sweep may have removed what the cache names
            saved = statcache.load(self._cache_file)
            top, before = None, {path: known for path, known in saved.items() if objects.has(known.ref)}
        touched = self._notices.changed() if self._notices else None
        if quick and not self._notices and len(before) >= WATCH_FROM:
            self._notices = Notices()
        root = self._open_root()
        try:
            status = os.fstat(root)
            if (top_id := (status.st_dev, status.st_ino)) != self._top_id:
                top, self._top_id = None, top_id
            only = touched | self._restless if quick and top and touched is not None else None
            room = self.quota_bytes - objects.usage()
            scan = Scan(objects, self._rebuildable, before, self._large, room, self._notices, only)
            top = scan.folder(root, scan.names(root, "", top), "", top)
        finally:
            os.close(root)
            objects.flush()
        os.close(self._open_root())  # a folder that was deleted in mid-scan would pass for an emptied one
        objects.leases.hold(top.ref, tree=True)
        restless = self._restless
        omitted = self._keep(top)
        self._save_cache(scan)
        if only is not None and not self._restless <= restless:  # a new hard link, whose other name nobody watches
            return self._take(quick=False)
        return Snapshot(tree=top.ref, omitted=omitted)

    def _keep(self, top: Folder) -> tuple[str, ...]:
        """Returns what was omitted, in words."""
        known, omitted, live, restless = dict[str, Known](), dict[str, str](), list[str](), set[str]()
        for folder in top.walk():
            known |= folder.known
            omitted |= folder.omitted
            live += folder.live
            restless.update(folder.restless)
        self._top, self._known, self._live, self._restless = top, known, sorted(live, key=_steps), restless
        lines = [f"{_shortened(path)}: {omitted[path]}" for path in sorted(omitted, key=_steps)[:MOST_OMITTED]]
        return (*lines, *([f"…: {len(omitted) - len(lines):,} more"] if len(omitted) > len(lines) else []))

    def _open_root(self) -> int:
        try:
            return fs.open_folder(self._root)
        except PermissionError as error:
            raise WorkplaceError(f"The workspace {self._root} cannot be read. Allow that, then resume.") from error
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                raise
            raise faults.gone(self._root) from error

    def _save_cache(self, scan: Scan) -> None:
        """An old cache is still right, so it is saved only when that costs less than reading the files again."""
        self._unsaved += scan.files_read + scan.bytes_read / 50_000
        if self._unsaved > len(self._known) / 50:
            statcache.save(self._cache_file, self._known)
            self._unsaved = 0


def _steps(path: str) -> list[str]:
    return path.split("/")


def _shortened(path: str) -> str:
    return label(path if len(path) <= 200 else f"{path[:100]}…{path[-99:]}")

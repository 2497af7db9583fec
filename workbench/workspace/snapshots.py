"""Takes snapshots of a workspace, which it only ever reads."""

import errno
import os
import threading
from collections.abc import Sequence
from pathlib import Path

from workbench.api.workplace import WorkplaceError
from workbench.core.results import Snapshot
from workbench.store.objects import NoRoom, ObjectStore
from workbench.workspace import statcache
from workbench.workspace.rebuildable import fingerprint
from workbench.workspace.scan import OPEN_FOLDER, Scan
from workbench.workspace.statcache import Stamps

QUOTA_BYTES = 20_000_000_000
LARGE_FILE_BYTES = 100_000_000
MOST_OMITTED = 50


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
        self._tree = ""
        self._known: Stamps = {}
        self._live: list[str] = []
        self._unsaved = 0.0

    def take(self) -> Snapshot:
        """The tree is durable on return."""
        try:
            with self._mutex, self._objects.leases.writing():
                return self._take()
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

    def live_folders(self) -> list[str]:
        """The rebuildable folders, tool caches apart, and the files too large to store, as of the last take."""
        return list(self._live)

    def surroundings(self) -> str:
        """A fingerprint of what the live folders hold now."""
        return fingerprint(self._root, self._live)

    def stamps(self) -> Stamps:
        """When each file last changed, as of the last take. Give it to `Mirror.sync` and `restore`."""
        return self._known

    def _take(self) -> Snapshot:
        objects, before = self._objects, self._known
        if not objects.leases.holds(self._tree, tree=True):  # so a sweep may have removed what the cache names
            before = {path: known for path, known in statcache.load(self._cache_file).items() if objects.has(known.ref)}
        scan = Scan(objects, self._rebuildable, before, self._large, self.quota_bytes - objects.usage())
        root = self._open_root()
        try:
            tree = scan.folder(root, os.listdir(root))
        finally:
            os.close(root)
            objects.flush()
        os.close(self._open_root())  # a folder that was deleted in mid-scan would pass for an emptied one
        objects.leases.hold(tree, tree=True)
        self._tree, self._known, self._live = tree, scan.known, scan.live
        self._save_cache(scan)
        more = len(scan.omitted) - MOST_OMITTED
        return Snapshot(tree=tree, omitted=(*scan.omitted[:MOST_OMITTED], *([f"…: {more:,} more"] if more > 0 else [])))

    def _open_root(self) -> int:
        try:
            return os.open(self._root, OPEN_FOLDER)
        except PermissionError as error:
            raise WorkplaceError(f"The workspace {self._root} cannot be read. Allow that, then resume.") from error
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP):
                raise
            raise WorkplaceError(
                f"The workspace {self._root} was moved, deleted or replaced. Put the folder back, then resume."
            ) from error

    def _save_cache(self, scan: Scan) -> None:
        """An old cache is still right, so it is saved only when that costs less than reading the files again."""
        self._unsaved += scan.files_read + scan.bytes_read / 50_000
        if self._unsaved > len(scan.known) / 50:
            statcache.save(self._cache_file, scan.known)
            self._unsaved = 0

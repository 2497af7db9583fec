"""Copies of a workspace to work in: of the present files, or for a fork of a snapshot's.

Both block. `progress` gets the files done and their total, and may raise to call the copy off.
"""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.api.workplace import WorkplaceError
from workbench.core.errors import BadInput
from workbench.store.objects import ObjectStore
from workbench.system import fs
from workbench.workspace.changes.inplace import writable
from workbench.workspace.copying import relocation, repositories
from workbench.workspace.copying.filecopy import Copier, count_files, is_direct
from workbench.workspace.copying.mirror import restore
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.snapshotting.rebuildable import status_mark
from workbench.workspace.snapshotting.scan import Folder, stored_folder
from workbench.workspace.snapshotting.trees import UNHELD, Entry, label

Progress = Callable[[int, int], None]


def copy_workspace(source: Path, into: Path, *, progress: Progress | None = None) -> list[str]:
    """Returns sentences on what could not come along."""
    if not os.path.isdir(source) or not os.access(source, os.R_OK | os.X_OK):
        raise BadInput(f"{source} is not a folder that can be read.")
    real = Path(os.path.realpath(source))
    with empty_folder(real, into) as copy:
        meter = Meter(progress, lambda: count_files(real))
        copier = Copier(copy, meter.step)
        for name in sorted(os.listdir(real)):
            copier.copy(real / name, copy / name)
        notes = copier.notes + _cut_ties(copy, source, past=False)
        meter.finish()
    return notes


def materialise(
    objects: ObjectStore,
    tree: str,
    source: Path,
    into: Path,
    *,
    rebuildable: bool = True,
    progress: Progress | None = None,
    on_restored: Callable[[Folder], None] | None = None,
) -> list[str]:
    """What the tree only names comes from `source` as it is now. Returns sentences on what could not come along.

    `on_restored` is for `Snapshotter.start_from`.
    """
    real = Path(os.path.realpath(source))
    with empty_folder(real, into) as copy:
        with objects.leases.writing():
            objects.leases.hold(tree, tree=True)
        top = stored_folder(objects, tree)
        entries = {folder.prefix + name: entry for folder in top.walk() for name, entry in folder.entries.items()}
        unheld = dict(sorted((path, entry) for path, entry in entries.items() if entry.kind in UNHELD))
        absent = {path: why for path in unheld if (why := _why_not(real / path, unheld[path], rebuildable))}
        live = [path for path in unheld if path not in absent]
        stored = sum(entry.kind == "file" for entry in entries.values())
        meter = Meter(progress, lambda: stored + sum(count_files(real / path) for path in live))
        restore(objects, top, copy, on_file=meter.step)
        if on_restored:
            on_restored(top)
        copier = Copier(copy, meter.step)
        notes = [f"{label(path)} was not copied: {why}." for path, why in absent.items()]
        for path in live:
            with writable((copy / path).parent):
                copier.copy(real / path, copy / path)
            if unheld[path].kind == "large" and status_mark(fs.lstat(real / path)) != unheld[path].ref:
                notes.append(f"{label(path)} is too large to store and has changed, so the copy has it as it is now.")
        notes += copier.notes + _cut_ties(copy, source, past=True)
        meter.finish()
    return notes


def _why_not(live: Path, entry: Entry, rebuildable: bool) -> str | None:
    if entry.kind == "unread":
        return "the snapshot could not read it"
    if entry.kind == "rebuildable" and not rebuildable:
        return "rebuildable folders were left out"
    is_there = os.path.isdir if entry.kind == "rebuildable" else os.path.isfile
    return None if is_direct(live) and is_there(live) else "no snapshot holds it, and the original no longer has it"


def _cut_ties(copy: Path, source: Path, *, past: bool) -> list[str]:
    move = relocation.Move(copy, source)
    # Repositories first, so that the links among the files that they bring in are pointed at the copy too.
    return repositories.separate(move, past=past) + relocation.relocate(move)


@contextmanager
def empty_folder(source: Path | None, into: Path) -> Iterator[Path]:
    """An empty folder, by its real path. After a failure all is as it was before."""
    copy = Path(os.path.realpath(into))
    if source and (copy.is_relative_to(source) or source.is_relative_to(copy)):
        raise BadInput(f"{into} overlaps {source}. Choose a folder outside it.")
    missing = [folder for folder in (copy, *copy.parents) if not os.path.lexists(folder)]
    try:
        if not missing and (not copy.is_dir() or os.listdir(copy)):
            raise BadInput(f"{into} is not an empty folder. Choose one that is empty or new.")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if missing:  # as private as the original
            copy.mkdir(stat.S_IRWXU | (stat.S_IMODE(source.stat().st_mode) if source and source.is_dir() else 0))
    except OSError as error:
        _remove_empty(missing[1:])
        raise BadInput(f"Cannot make a copy in {into}: {error.strerror}. Choose another folder.") from error
    try:
        yield copy
    except BaseException as error:
        with suppress(OSError):
            for name in os.listdir(copy):
                remove_tree(copy / name)
        _remove_empty(missing)
        if isinstance(error, OSError):
            cause = error.strerror or error
            raise WorkplaceError(
                f"Cannot copy {source or 'the snapshot'} to {into}: {cause}. Mend that and retry."
            ) from error
        raise


def _remove_empty(folders: list[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


class Meter:
    def __init__(self, progress: Progress | None, count: Callable[[], int]) -> None:
        self._progress = progress
        self._done, self._total = 0, count() if progress else 0

    def step(self) -> None:
        self._done = min(self._done + 1, self._total)  # the folder is live, and may have grown
        if self._progress:
            self._progress(self._done, self._total)

    def finish(self) -> None:
        if self._progress:
            self._progress(self._total, self._total)

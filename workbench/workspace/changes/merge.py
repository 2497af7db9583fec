"""Carries changes between snapshots onto another one. It reads and writes the object store alone.

Each path is judged once, on its whole history. So a conflict in any step leaves it exactly as it is.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from workbench.api.workplace import Merge
from workbench.core.filenames import folded
from workbench.store.objects import ObjectStore
from workbench.workspace.changes import diffs
from workbench.workspace.changes.inplace import is_part
from workbench.workspace.changes.linemerge import Conflict, merge_text
from workbench.workspace.snapshotting.trees import LARGEST_TEXT, UNHELD, Entry, children, encode_tree, label, walk

Value = TypeVar("Value")
Moves = list[tuple[Entry | None, Entry | None]]  # (from, to), in the order in which to make them


def carry(objects: ObjectStore, moves: Sequence[tuple[str, str]], current: str, *, git: bool) -> Merge:
    """Carries each (from, to) change onto `current`, in this order. The result's tree is durable."""
    return _Merger(objects, git).carry(moves, current)


def reverse(objects: ObjectStore, steps: Sequence[tuple[str, str]], current: str, *, git: bool) -> Merge:
    """Undoes the (before, after) steps, given oldest first, and keeps what changed between and after them."""
    return _Merger(objects, git).carry([(after, before) for before, after in reversed(steps)], current)


class _Merger:
    def __init__(self, objects: ObjectStore, git: bool) -> None:
        self._objects, self._git = objects, git
        self._conflicts: list[str] = []

    def carry(self, trees: Sequence[tuple[str, str]], current: str) -> Merge:
        objects = self._objects
        moves: Moves = _joined((Entry("folder", ref=old), Entry("folder", ref=new)) for old, new in trees)
        with objects.leases.writing():
            tree = objects.put(encode_tree(self._children(moves, Entry("folder", ref=current), "")))
            objects.leases.hold(tree, tree=True)
        objects.flush()
        return Merge(tree, tuple(diffs.changes(objects, current, tree)), tuple(self._conflicts))

    def _children(self, moves: Moves, current: Entry | None, prefix: str) -> dict[str, Entry]:
        by_name: dict[str, Moves] = {}
        for pair in moves:
            old, new = (children(self._objects, entry) for entry in pair)
            for name in {name for name, _ in old.items() ^ new.items()}:
                by_name.setdefault(name, []).append((old.get(name), new.get(name)))
        entries = children(self._objects, current)
        for name in sorted(by_name):
            if entry := self._entry(_joined(by_name[name]), entries.pop(name, None), prefix + name):
                entries[name] = entry
        return entries

    def _entry(self, moves: Moves, current: Entry | None, path: str) -> Entry | None:
        is_repository = folded(path.rpartition("/")[2]) == ".git"
        if not moves or (is_repository and not self._git):
            return current
        known = len(self._conflicts)
        try:
            if _is_unheld(moves, current):
                return current
            return _carried(moves, current, self._repository) if is_repository else self._held(moves, current, path)
        except Conflict as conflict:
            self._conflicts[known:] = [f"{label(path)}: {conflict}"]
            return current

    def _held(self, moves: Moves, current: Entry | None, path: str) -> Entry | None:
        """A name may have been a file at one time and a folder at another, so the two are merged apart."""
        file = _carried(_joined((_file(old), _file(new)) for old, new in moves), _file(current), self._file)
        mode = _carried(_joined((_mode(old), _mode(new)) for old, new in moves), _mode(current), _unless_changed)
        inside = self._children(moves, current, f"{path}/")
        if mode is None and not inside:
            return file
        if file:
            raise Conflict("it has changed since, and would have to be both a file and a folder")
        modes = (mode, _mode(current), *(_mode(entry) for pair in moves for entry in pair))
        mode = next(mode for mode in modes if mode is not None)
        return Entry("folder", mode, ref=self._objects.put(encode_tree(inside)))

    def _file(self, base: Entry | None, wanted: Entry | None, current: Entry | None) -> Entry | None:
        if current in (base, wanted) or base == wanted:
            return _unless_changed(base, wanted, current)
        if not (base and wanted and current and base.kind == wanted.kind == current.kind == "file"):
            raise Conflict(f"it has been {'deleted' if not current else 'changed' if base else 'created'} since")
        if len({base.mode, wanted.mode, current.mode}) == 3:
            raise Conflict("its mode has changed since")
        mode = _unless_changed(base.mode, wanted.mode, current.mode)
        if len({base.ref, wanted.ref, current.ref}) < 3:
            return (wanted if current.ref == base.ref else current)._replace(mode=mode)
        if max(base.size, wanted.size, current.size) > LARGEST_TEXT:
            raise Conflict("it has changed since, and is too large to merge")
        data = merge_text(*(self._objects.get(entry.ref) for entry in (base, wanted, current)))
        return Entry("file", mode, len(data), self._objects.put(data))

    def _repository(self, base: Entry | None, wanted: Entry | None, current: Entry | None) -> Entry | None:
        if current == wanted or base == wanted:
            return current
        if not self._is_between(base, wanted, current):
            raise Conflict("the repository has changed since, and is only ever taken whole")
        if self._unheld_in(wanted) != self._unheld_in(current):
            raise Conflict("the repository has files that no snapshot holds")
        return wanted

    def _is_between(self, base: Entry | None, wanted: Entry | None, current: Entry | None) -> bool:
        """True if it has nothing of its own, as after a checkout that was interrupted."""
        if current in (base, wanted):
            return True
        if _mode(current) is None:
            return False
        old, new, now = (children(self._objects, entry) for entry in (base, wanted, current))
        names = (name for name in {*old, *new, *now} if not is_part(name))
        return all(self._is_between(old.get(name), new.get(name), now.get(name)) for name in names)

    def _unheld_in(self, entry: Entry | None) -> set[tuple[str, Entry]]:
        found = walk(self._objects, entry.ref) if entry and entry.kind == "folder" else ()
        return {(path, inner) for path, inner in found if inner.kind in UNHELD}


def _joined(moves: Iterable[tuple[Value, Value]]) -> list[tuple[Value, Value]]:
    """Moves with nobody else's change between them count as one, so what cancels out conflicts with nothing."""
    joined: list[tuple[Value, Value]] = []
    for old, new in moves:
        start = joined.pop()[0] if joined and joined[-1][1] == old else old
        if start != new:
            joined.append((start, new))
    return joined


def _carried(moves: list[tuple[Value, Value]], current: Value, join: Callable[[Value, Value, Value], Value]) -> Value:
    """Sums the moves up before it meets `current`, which may then have had them already."""
    if not moves:
        return current
    base, wanted = moves[0]
    for old, new in moves[1:]:
        wanted = join(old, new, wanted)
    return join(base, wanted, current)


def _unless_changed(base: Value, wanted: Value, current: Value) -> Value:
    return wanted if current == base else current


def _is_unheld(moves: Moves, current: Entry | None) -> bool:
    """True if no snapshot holds it and it can stay with no loss. Raises Conflict if it stays at a loss."""
    moved = {entry.kind for pair in moves for entry in pair if entry}
    unheld = sorted((moved | {current.kind} if current else moved) & UNHELD.keys())
    wanted = moves[-1][1]
    if not unheld or current == wanted or (moved == {"rebuildable"} and wanted is None):
        return bool(unheld)
    raise Conflict(f"no snapshot holds it, since it is or was {UNHELD[unheld[0]]}")


def _file(entry: Entry | None) -> Entry | None:
    return None if entry and entry.kind == "folder" else entry


def _mode(entry: Entry | None) -> int | None:
    """Of a folder, and None for all else."""
    return entry.mode if entry and entry.kind == "folder" else None

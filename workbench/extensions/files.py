"""A snapshot, as plugins see it."""

from collections.abc import Iterator

from workbench.api.hooks import File
from workbench.store.objects import ObjectStore
from workbench.workspace.snapshotting import trees


class SnapshotFiles:
    def __init__(self, objects: ObjectStore, tree: str) -> None:
        self._objects, self._tree = objects, tree

    def walk(self) -> Iterator[File]:
        for path, entry in trees.walk(self._objects, self._tree):
            if entry.kind == "link":
                yield File(path, f"link {entry.ref}", link=entry.ref)
            elif entry.kind in ("file", "large"):
                yield File(path, entry.ref if entry.kind == "file" else "", executable=bool(entry.mode & 0o100))

    def read(self, path: str) -> bytes | None:
        return trees.read_file(self._objects, self._tree, path)

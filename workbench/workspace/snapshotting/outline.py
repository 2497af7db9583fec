"""A snapshot's files and folders in few characters, for a model that has not seen the project."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from workbench.store.objects import ObjectStore
from workbench.workspace.snapshotting.trees import Entry, label, read_tree

Listings = Callable[[str], list[tuple[str, Entry]]]
_REMEMBERED = 512
_TURN = 30  # entries of a folder before the others get their turn, so that a folder of data hides no sources
_NOTES = {
    "rebuildable": "/ (rebuildable, not listed)",
    "large": " (large, not stored)",
    "unread": " (unreadable)",
    "withheld": " (left out of the bundle)",
}


@dataclass
class _Folder:
    depth: int
    hidden: deque[tuple[str, Entry]]
    listed: list[tuple[str, str, "_Folder"]] = field(default_factory=list)

    def rest(self) -> str:
        return f"{'  ' * self.depth}… {len(self.hidden):,} more\n" if self.hidden else ""

    def lines(self) -> Iterator[str]:
        for _, line, folder in sorted(self.listed, key=lambda item: item[0]):
            yield line
            yield from folder.lines()
        yield self.rest()


def listings(objects: ObjectStore) -> Listings:
    """It remembers the folders that it read, since few of them change from one outline to the next."""

    @lru_cache(_REMEMBERED)
    def listing(tree: str) -> list[tuple[str, Entry]]:
        # Folders say more about a project than files do.
        return sorted(read_tree(objects, tree).items(), key=lambda item: item[1].kind not in ("folder", "rebuildable"))

    return listing


def outline(listing: Listings, tree: str, limit: int) -> str:
    """Indented, in `limit` characters at most. Shallow entries are chosen first, and each gap is counted."""
    root = _Folder(0, deque(listing(tree)))
    if not root.hidden:
        return "(empty)"[:limit]
    room = limit - len(root.rest())
    first, later = deque([root]), deque[_Folder]()
    while first or later:
        folder = (first or later).popleft()
        for _ in range(min(_TURN * (3 if folder is root else 1), len(folder.hidden))):
            rest = folder.rest()
            name, entry = folder.hidden.popleft()
            line = f"{'  ' * folder.depth}{label(name)}{_note(name, entry)}\n"
            inner = _Folder(
                folder.depth + 1, deque(listing(entry.ref) if entry.kind == "folder" and name != ".git" else ())
            )
            cost = len(line) + len(inner.rest()) + len(folder.rest()) - len(rest)
            if cost > room:
                folder.hidden.appendleft((name, entry))
                return "".join(root.lines()).rstrip("\n")[:limit]
            room -= cost
            folder.listed.append((name, line, inner))
            if inner.hidden:
                first.append(inner)
        if folder.hidden:
            later.append(folder)
    return "".join(root.lines()).rstrip("\n")


def _note(name: str, entry: Entry) -> str:
    if entry.kind == "folder":
        return "/ (repository data, not listed)" if name == ".git" else "/"
    return f" -> {label(entry.ref)}" if entry.kind == "link" else _NOTES.get(entry.kind, "")

"""Frees the objects that no run needs any more."""

from collections.abc import Callable, Iterable

from workbench.store.objects import MissingObject, ObjectStore
from workbench.workspace.snapshotting.trees import read_tree

Roots = tuple[Iterable[str], Iterable[str]]  # trees, and other objects


def collect(objects: ObjectStore, roots: Callable[[], Roots]) -> int:
    """Returns the bytes freed. `roots` reads the logs of all runs that remain; if it raises, nothing is freed.

    Workers may be running: their writes wait meanwhile, and what they have not logged yet is under a lease.
    """
    with objects.leases.sweeping():
        # Leases first: a worker that ends between the two looks has logged by then all that it ever will.
        leased = reachable(objects, *objects.leases.held())
        return objects.remove_except(leased | reachable(objects, *roots()))


def reachable(objects: ObjectStore, trees: Iterable[str], blobs: Iterable[str], *, strict: bool = False) -> set[str]:
    """`strict`: a tree that cannot be read raises MissingObject."""
    # A file can have the very bytes of a tree, so having kept a ref is not having walked it.
    found, walked, ahead = set(blobs), set[str](), set(trees)
    while ahead:
        walked.add(tree := ahead.pop())
        try:
            entries = read_tree(objects, tree).values()
        except MissingObject:
            if strict:
                raise
            continue
        found.update(entry.ref for entry in entries if entry.kind == "file")
        ahead.update(entry.ref for entry in entries if entry.kind == "folder" and entry.ref not in walked)
    return found | walked

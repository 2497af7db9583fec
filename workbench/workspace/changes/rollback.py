"""Undoes an agent's calls in the real folder."""

from collections.abc import Sequence
from pathlib import Path

from workbench.api.workplace import Merge
from workbench.store.objects import ObjectStore
from workbench.workspace.changes import checkout, diffs, merge
from workbench.workspace.snapshotting.snapshots import Snapshotter


def roll_back(
    objects: ObjectStore, snapshots: Snapshotter, root: Path, steps: Sequence[tuple[str, str]], *, git: bool
) -> Merge:
    """Blocks. The result tells what came about, which can be less than was planned."""
    current = snapshots.take().tree
    plan = merge.reverse(objects, steps, current, git=git)
    if plan.tree == current:
        return plan
    left = checkout.apply(objects, root, current, plan.tree)
    tree = snapshots.take().tree
    return Merge(tree, tuple(diffs.changes(objects, current, tree)), (*plan.conflicts, *left))

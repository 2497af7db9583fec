"""Changes to the person's own folder: rewinding a run in place, applying a fork's result, and undoing either.

Each first snapshots what is there, and is a three-way merge, so the person's own changes stay.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from workbench.client.exchanging.adopting import require_own
from workbench.client.forks.forking import Fork, ForkSpec
from workbench.client.history.errands import errand
from workbench.client.run import Run
from workbench.core import events as e
from workbench.core.bisection import FILE_KINDS
from workbench.core.errors import BadInput
from workbench.core.results import FileChange
from workbench.core.state import Origin
from workbench.store.objects import ObjectStore
from workbench.store.settings import load_settings
from workbench.store.transfer_log import TransferLog, Transferred
from workbench.workspace.changes import checkout, diffs, merge
from workbench.workspace.snapshotting.snapshots import Snapshotter

Kind = Literal["rewind", "apply", "undo"]
Moves = list[tuple[str, str]]
_LONGEST_DIFF = 400_000
_PATIENCE = 10.0


@dataclass(frozen=True)
class Transfer:
    kind: Kind
    folder: str
    changes: tuple[FileChange, ...]
    conflicts: tuple[str, ...]  # "path: why"; each of these is left exactly as it is
    diff: str
    done: bool  # False: a preview
    notes: tuple[str, ...] = ()
    run: str | None = None  # that goes on from a rewind


def rewind(run: Run, at: int, *, git: bool = False, preview: bool = False) -> Transfer:
    """Undoes the agent's changes since event `at`. A log only grows, so a new run in the same folder goes on."""
    require_own(run, "rewind")
    _require_rest(run)
    if run.summary().alarm is not None:
        raise BadInput(f"Run {run.id} would wake by itself, and go on in the rewound folder. Pause it first.")
    fork = Fork(run, ForkSpec(at=at), in_place=True)
    folder = run.state().config.workspace
    if fork.foreign:
        raise BadInput(f"At event {at} the work was still on another machine. Fork it into a new folder.")
    if fork.config.workspace != folder:
        raise BadInput(f"At event {at} the work was still in {fork.config.workspace}. Rewind the parent, or fork.")
    transfer = _carry(run, "rewind", folder, lambda *_: _undoing(run, fork.state.seq), git, preview)
    transfer = replace(transfer, notes=tuple(fork.cannot_undo()))
    if preview:
        return transfer
    with closing(fork.make()) as made:
        return replace(transfer, run=made.id)


def apply(run: Run, *, git: bool = False, preview: bool = False) -> Transfer:
    """Gives the original folder this run's work, in place of what its parent did there since they parted."""
    require_own(run, "change")
    state = run.state()
    if not (folder := state.config.copy_of):
        raise BadInput(f"Run {run.id} works in the original folder, so there is nothing to apply.")
    _require_rest(run)
    origin = _parting(run)
    undone = _undoing_in(folder, run, origin.seq) if origin else []

    def moves(name: str, objects: ObjectStore) -> Moves:
        own = _moves(run.log.records(origin.seq if origin else 0, kinds=FILE_KINDS))
        if state.tree and Path(state.config.workspace).is_dir():  # the person may have worked on since
            cache = run.link.home.scratch(name) / "own-stat-cache"
            own.append((state.tree, _snapshotter(run, objects, state.config.workspace, cache).take().tree))
        return [*undone, *own]

    return _carry(run, "apply", folder, moves, git, preview)


def undoable(run: Run) -> Transferred | None:
    """The run's latest rewind or apply, or the rewind that made it."""
    state, standing = run.state(), TransferLog(run.link.control).standing()
    origin = state.origins[-1] if state.origins else None
    maker = origin.parent if origin and origin.folder == state.config.workspace else None
    return next((each for each in standing if each.run == run.id or (each.run, each.kind) == (maker, "rewind")), None)


def undo(run: Run, *, preview: bool = False) -> Transfer:
    require_own(run, "change")
    if not (last := undoable(run)):
        raise BadInput(f"Run {run.id} has no rewind or apply to undo.")
    transfer = _carry(run, "undo", last.folder, lambda *_: [(last.after, last.before)], True, preview)
    if not preview and not transfer.conflicts:  # else it can be tried again once they are mended
        TransferLog(run.link.control).mark_undone(last.number)
    return transfer


def _require_rest(run: Run) -> None:
    if run.summary().going:
        raise BadInput(f"Run {run.id} is working. Pause it first.")


def _undoing(run: Run, after: int) -> Moves:
    records = run.log.records(after, kinds=[e.ToolFinished.kind, e.AgentLeft.kind, e.FilesRolledBack.kind])
    return [(new, old) for old, new in reversed(_moves(records))]


def _undoing_in(folder: str, run: Run, after: int) -> Moves:
    """Of the nearest ancestor that works there. A fork of a fork may part from both at an event that they share."""
    if run.state().config.workspace == folder:
        return _undoing(run, after)
    if not (origin := _parting(run)) or not run.link.home.log(origin.parent).exists():
        return []
    with closing(Run(origin.parent, run.link)) as ancestor:
        return _undoing_in(folder, ancestor, after)


def _parting(run: Run) -> Origin | None:
    """Where it left the original folder. That is not told by its path, which may have changed since."""
    return next((each for each in reversed(run.state().origins) if not run.log.state(each.seq).config.copy_of), None)


def _applied(run: Run) -> Moves:
    """What takes its earlier applies back, the latest first."""
    standing = TransferLog(run.link.control).standing()
    return [(each.after, each.before) for each in standing if (each.run, each.kind) == (run.id, "apply")]


def _moves(records: Iterable[e.Record]) -> Moves:
    events = (record.event for record in records if not isinstance(record.event, e.RunForked))
    return [
        (f.before, f.tree) for f in events if isinstance(f, e.FilesEvent) and f.before and f.tree and f.before != f.tree
    ]


def _snapshotter(run: Run, objects: ObjectStore, folder: str, cache: Path) -> Snapshotter:
    quota = int(load_settings(run.link.home).storage_gb * 1e9)
    return Snapshotter(objects, Path(folder), run.state().config.rebuildable, cache, quota_bytes=quota)


def _carry(
    run: Run, kind: Kind, folder: str, moves: Callable[[str, ObjectStore], Moves], git: bool, preview: bool
) -> Transfer:
    link = run.link
    link.refuse_agents()
    with errand(link, like=run.id if folder == run.state().config.workspace else None) as (name, objects):
        try:
            if not preview and (holder := _holder(run, name, folder)):
                raise BadInput(f"Run {holder} is working in {folder}. Pause it first.")
            snapshots = _snapshotter(run, objects, folder, link.home.stat_cache(name))
            before = snapshots.take().tree
            wanted = moves(name, objects)
            # An earlier apply is no work of the person's, unless they have taken it back themselves.
            ways = [wanted, *([[*_applied(run), *wanted]] if kind == "apply" else [])]
            plan = min((merge.carry(objects, way, before, git=git) for way in ways), key=lambda way: len(way.conflicts))
            after, conflicts = plan.tree, list(plan.conflicts)
            if not preview and after != before:
                if kind != "undo":
                    TransferLog(link.control).add(run.id, kind, folder, before, after)
                conflicts += checkout.apply(objects, Path(folder), before, after)
                after = snapshots.take().tree
            changes, diff = diffs.changes(objects, before, after), diffs.diff(objects, before, after, _LONGEST_DIFF)
            return Transfer(kind, folder, tuple(changes), tuple(conflicts), diff, done=not preview)
        finally:
            link.control.release(name)


def _holder(run: Run, name: str, folder: str) -> str | None:
    """A worker gives its folder up a moment after its run is seen to wait."""
    deadline = time.monotonic() + _PATIENCE
    while holder := run.link.control.claim(name, folder):
        if time.monotonic() > deadline or not run.link.home.log(holder).exists():
            return holder
        with closing(Run(holder, run.link)) as other:
            if other.summary().going or other.state().rollback:
                return holder
        time.sleep(0.02)
    return None

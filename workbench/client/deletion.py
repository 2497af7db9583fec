"""Deletes a run, and frees the objects that no other run names."""

import shutil
from collections.abc import Iterator

from workbench.client.link import Link
from workbench.client.shutdown import end_owners
from workbench.core import events as e
from workbench.core.errors import BadInput
from workbench.store.database import StoreError
from workbench.store.home import Home
from workbench.store.locks import own, owner
from workbench.store.log_reader import LogReader
from workbench.store.objects import ObjectStore
from workbench.workspace.collect import Roots, collect
from workbench.workspace.mirror import remove_tree

_NAMING_OBJECTS = (e.TurnStarted.kind, e.ToolFinished.kind, e.SnapshotTaken.kind, e.CheckFinished.kind)


def delete_run(run: str, link: Link) -> int:
    home, entry = link.home, link.control.run(run)
    if entry and entry.going and owner(home.worker_lock(run)):
        raise BadInput(f"Run {run} is working. Stop it first.")
    end_owners([home.worker_lock(run)])  # it only lingers
    if home.run(run).exists():
        with own(home.worker_lock(run)) as owned:
            if not owned:
                raise BadInput(f"Run {run} has just started again. Stop it first.")
            link.control.forget(run)
            remove_tree(home.scratch(run))
            shutil.rmtree(home.run(run))
    link.control.forget(run)
    try:
        return collect(ObjectStore(home.objects), lambda: _roots(home))
    except StoreError as error:
        raise StoreError(
            f"Run {run} is deleted, but no space was freed, since another is unreadable: {error}"
        ) from error


def _roots(home: Home) -> Roots:
    trees: set[str | None] = set()
    blobs: set[str | None] = set()
    for event in _events(home):
        match event:
            case e.TurnStarted():
                blobs |= {event.system_ref, event.tools_ref}
            case e.CheckFinished():
                blobs.add(event.result.output_ref)
            case e.ToolFinished():
                blobs |= {event.output_ref, *(image.ref for image in event.images)}
        if isinstance(event, e.FilesEvent):
            trees.add(event.tree)
    return filter(None, trees), filter(None, blobs)


def _events(home: Home) -> Iterator[e.Event]:
    for folder in home.runs.iterdir():
        if home.log(folder.name).exists():
            reader = LogReader(home.log(folder.name))
            try:
                yield from (record.event for record in reader.records(kinds=_NAMING_OBJECTS))
            finally:
                reader.close()

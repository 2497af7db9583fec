"""Deletes a run, and frees the objects that no other run names."""

import shutil
from collections.abc import Iterator
from contextlib import closing, suppress

from workbench.client.processes.link import Link
from workbench.client.processes.shutdown import end_owners
from workbench.core import events as e
from workbench.core.errors import BadInput
from workbench.store import doorbell
from workbench.store.database import Newer, StoreError
from workbench.store.home import Home
from workbench.store.locks import own, owner
from workbench.store.log.reader import LogReader
from workbench.store.objects import MissingObject, ObjectStore
from workbench.store.transfer_log import TransferLog
from workbench.workspace.copying.removal import remove_tree
from workbench.workspace.running import orphans
from workbench.workspace.snapshotting.collect import Roots, collect, reachable

_NAMING_OBJECTS = (e.TurnStarted, e.CheckFinished, e.FilesEvent, e.MessageImported)


class NotFreed(StoreError):
    """The run is gone, but its objects stay."""


def delete_run(run: str, link: Link, *, free: bool = True) -> int:
    """Freeing reads every log, so of many runs only the last should."""
    home, entry = link.home, link.control.run(run)
    _refuse_newer(home, run)
    standing = doorbell.ask(home.service_socket, {"run": run})
    served = owner(home.worker_lock(run)) or (standing.get("attended") and not standing.get("fault"))
    if entry and entry.going and not entry.fault and served and _opens(home, run):
        raise BadInput(f"Run {run} is working. Stop it first.")
    end_owners([home.worker_lock(run)])  # it only lingers
    try:
        if home.run(run).is_dir():
            _remove_folder(home, run)
    except OSError as error:
        raise StoreError(f"Cannot delete {error.filename or home.run(run)}: {error.strerror}.") from error
    link.control.forget(run)  # only now: on a full disk, this needs the room that the folder left
    try:
        return collect(ObjectStore(home.objects), lambda: _roots(link)) if free else 0
    except StoreError as error:
        raise NotFreed(f"Run {run} is deleted, but no space was freed, since another is unreadable: {error}") from error


def _remove_folder(home: Home, run: str) -> None:
    with own(home.worker_lock(run)) as owned:
        if not owned:
            raise BadInput(f"Run {run} has just started again. Stop it first.")
        orphans.end_marked(orphans.run_mark(home.scratch(run)))
        remove_tree(home.scratch(run))
        home.log(run).unlink(missing_ok=True)  # first, so that a crash leaves no part that would pass for the run
        shutil.rmtree(home.run(run))


def _refuse_newer(home: Home, run: str) -> None:
    try:
        with closing(LogReader(home.log(run))) as log:
            log.require_known()
    except Newer as error:
        raise Newer(f"Run {run} is not deleted, since this version cannot tell what belongs to it. {error}") from error
    except StoreError:
        pass  # a damaged run may go


def _opens(home: Home, run: str) -> bool:
    """One that does not cannot be stopped either."""
    with suppress(StoreError), closing(LogReader(home.log(run))) as log:
        return bool(log.state())
    return False


def _roots(link: Link) -> Roots:
    trees: set[str | None] = {
        tree for each in TransferLog(link.control).standing() for tree in (each.before, each.after)
    }
    blobs: set[str | None] = set()
    for event in _events(link):
        match event:
            case e.TurnStarted():
                blobs |= {event.system_ref, event.tools_ref}
            case e.RunForked():
                blobs.add(event.system_ref)
            case e.MessageImported():
                blobs |= {image.ref for image in event.images}
            case e.CheckFinished():
                blobs.add(event.result.output_ref)
            case e.ToolFinished():
                blobs |= {
                    event.output_ref,
                    event.page.ref if event.page else None,
                    *(image.ref for image in event.images),
                }
        if isinstance(event, e.FilesEvent):
            trees |= {event.before, event.tree}
    try:
        return (), reachable(ObjectStore(link.home.objects), filter(None, trees), filter(None, blobs), strict=True)
    except MissingObject as error:  # what lies below it would be lost to whoever restores it
        raise StoreError(f"{error} `workbench doctor` names the run.") from error


def _events(link: Link) -> Iterator[e.Event]:
    """Raises StoreError rather than leave out any that a run holds, or would hold once it is restored."""
    home, indexed = link.home, {entry.id for entry in link.control.runs()}
    kinds = [kind for kind, event_type in e.event_types().items() if issubclass(event_type, _NAMING_OBJECTS)]
    for run in indexed | {folder.name for folder in home.runs.iterdir()}:
        try:
            with closing(LogReader(home.log(run))) as log:
                log.require_whole()
                yield from (record.event for record in log.records(kinds=kinds))
        except StoreError as error:
            # One that is still being made holds leases. And another process may have deleted this one meanwhile.
            if isinstance(error, Newer) or home.is_made(run) or (run in indexed and link.control.run(run)):
                raise StoreError(f"run {run}. {error}") from error

"""Writes a run as a bundle, and opens one as a record. Opening runs nothing, and writes only in the home."""

import hashlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from workbench.client.exchanging.adopting import last_of_bundle
from workbench.client.exchanging.redacting import known_secrets
from workbench.client.processes.link import Link
from workbench.client.run import Run
from workbench.client.starting.copying import Progress
from workbench.client.starting.founding import by_the_person, new_run, write_log
from workbench.core import events as e
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.state import State
from workbench.core.summary import summarise
from workbench.core.text import one_line
from workbench.exchange.bundle import layout
from workbench.exchange.bundle.archive import Archive
from workbench.exchange.bundle.checking import Contents, check_run
from workbench.exchange.bundle.meter import Meter
from workbench.exchange.bundle.packing import pack
from workbench.exchange.writing import replacing
from workbench.store.input_files import typed_path
from workbench.store.objects import CHUNK, MissingObject, ObjectStore
from workbench.store.settings import load_settings

_DIGEST_FILE = "bundle.sha256"  # in the run's folder
_ID_LENGTH, _MOST_NOTES = 8, 20
_OUTCOMES = {"failed": "not verified", "claimed": "claimed, not verified", "imported": "an imported record"}


def is_bundle(path: str | Path) -> bool:
    """By its name or its content. It may still be damaged."""
    path = typed_path(path)
    if not os.path.isfile(path):
        return False
    if path.suffix.lower() == layout.SUFFIX:
        return True
    with suppress(OSError, ValueError, NotImplementedError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {layout.MANIFEST, layout.EVENTS} <= set(archive.namelist())
    return False


def write_bundle(run: Run, path: str | Path, progress: Progress | None = None) -> list[str]:
    """The run as it is now, whole or not at all. Returns sentences on what is left out or redacted."""
    last = last_of_bundle(run) or run.state().seq
    secrets = known_secrets(run)
    try:
        with replacing(path) as file:
            return pack(file, run.id, lambda: run.log.records(through=last), run.objects, secrets, progress)
    except MissingObject as error:
        raise BadInput(f"Run {run.id} cannot be bundled: part of what it stored is gone. {error}") from error


def open_bundle(link: Link, path: str | Path, progress: Progress | None = None) -> Run:
    """The same file gives the same run. Raises BadInput, having made nothing, if it is damaged."""
    path, meter = typed_path(path), Meter(progress)
    if not os.path.isfile(path):
        raise BadInput(f"There is no file {str(path)!r}.")
    try:
        with path.open("rb") as file:
            archive = Archive(file, path)
            digest = _digest(file, meter)
            run_id = _id_for(link, digest)
            if not link.home.run(run_id).exists():
                _require_room(link, archive)
                meter.total = 2 * (archive.manifest.events + len(archive.sizes))
                contents = check_run(archive, meter.step)
                for ref in contents.objects:
                    for _ in archive.chunks(ref):
                        meter.tell()
                    meter.step()
                _store(link, archive, contents, _arrival(contents.state, archive, path), digest, meter)
    except OSError as error:
        raise BadInput(f"{path} cannot be opened: {error.strerror or error}.") from error
    run = Run(_id_for(link, digest), link)
    link.home.draft_mark(run.id).unlink(missing_ok=True)
    link.control.index(summarise(run.id, run.state()))
    return run


def _digest(file: BinaryIO, meter: Meter) -> str:
    digest = hashlib.sha256()
    file.seek(0)
    while chunk := file.read(CHUNK):
        digest.update(chunk)
        meter.tell()
    return digest.hexdigest()


def _id_for(link: Link, digest: str) -> str:
    """The first part of the digest that no other run has for its id."""
    for start in range(len(digest) - _ID_LENGTH):
        folder = link.home.run(run_id := digest[start : start + _ID_LENGTH])
        if not folder.exists() or ((folder / _DIGEST_FILE).exists() and (folder / _DIGEST_FILE).read_text() == digest):
            return run_id
    raise WorkbenchError("No id is free for this bundle.")


def _require_room(link: Link, archive: Archive) -> None:
    size, quota = f"{archive.expanded / 1e9:.2f} GB", load_settings(link.home).storage_gb
    if archive.expanded > quota * 1e9:
        raise archive.refuse(f"it expands to {size}, and the setting storage_gb allows {quota:g}")
    disk = next(folder for folder in (link.home.root, *link.home.root.parents) if folder.exists())
    if archive.expanded > shutil.disk_usage(disk).free:
        raise archive.refuse(f"it expands to {size}, more than is free on the disk that holds {link.home.root}")


def _arrival(state: State, archive: Archive, path: Path) -> e.RunImported:
    """It ends the run here, whatever that was doing there."""
    status = _OUTCOMES.get(state.status, state.status) + (f" ({state.hold.reason})" if state.hold else "")
    notes = [one_line(note, 2000) for note in archive.manifest.notes[:_MOST_NOTES]]
    return e.RunImported(
        format=e.BUNDLE,
        source=one_line(path.name, 200),
        folder=one_line(state.imported.folder if state.imported else state.config.workspace, 500),
        outcome=f"When it was exported, it was {status}.",
        notes=tuple(notes if state.tree else [*notes, "It has no snapshot of its files, so it cannot be forked."]),
    )


def _store(link: Link, archive: Archive, contents: Contents, arrival: e.Event, digest: str, meter: Meter) -> None:
    """Under a passing id, so that no half of it is ever found under its own."""

    def records() -> Iterator[e.Record]:
        for record in archive.records():
            meter.step()
            yield record
        yield from by_the_person(contents.state, [arrival], [])

    objects, draft = ObjectStore(link.home.objects), ""
    try:
        with new_run(link) as draft:
            folder = link.home.run(draft)
            for ref in contents.objects:
                _put(objects, archive, ref, folder)
                meter.step()
            objects.flush()
            write_log(link, draft, records(), listed=False)
            (folder / _DIGEST_FILE).touch(mode=0o600)
            (folder / _DIGEST_FILE).write_text(digest)
            meter.finish()
            with objects.leases.writing():  # a sweep must not look for it under both names and miss it
                try:
                    folder.rename(link.home.run(_id_for(link, digest)))
                except OSError:
                    if not link.home.run(_id_for(link, digest)).exists():
                        raise
                    shutil.rmtree(folder)  # another process opened it meanwhile
    except BaseException:
        from workbench.client.stored.deletion import delete_run

        objects.leases.release()
        if objects.added:
            with suppress(WorkbenchError, OSError):
                delete_run(draft, link)
        raise
    objects.leases.release()


def _put(objects: ObjectStore, archive: Archive, ref: str, folder: Path) -> None:
    if archive.size(ref, "the run") <= CHUNK:
        objects.put(b"".join(archive.chunks(ref)))
        return
    with tempfile.TemporaryFile(dir=folder) as spool:
        spool.writelines(archive.chunks(ref))
        spool.flush()
        objects.put_open(spool)

"""Writes a bundle."""

import hashlib
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from typing import IO, BinaryIO

from workbench.core.events import Record
from workbench.exchange.bundle import layout
from workbench.exchange.bundle.meter import Meter, Progress
from workbench.exchange.bundle.retelling import retold
from workbench.exchange.bundle.scrubbing import Scrubber
from workbench.exchange.bundle.survey import survey
from workbench.exchange.redacting import Redactor
from workbench.store.objects import CHUNK, ObjectStore


def pack(
    file: BinaryIO,
    run_id: str,
    records: Callable[[], Iterable[Record]],
    objects: ObjectStore,
    secrets: Iterable[str],
    progress: Progress | None = None,
) -> list[str]:
    """`records` gives the same events each time. Returns sentences on what is left out or redacted."""
    meter = Meter(progress)
    found = survey(objects, records(), meter.tell)
    meter.total = found.events + len(found.objects)
    redactor, digest = Redactor([*secrets, *found.secrets]), hashlib.sha256()
    # The events wait in a file, since a zip takes one member at a time and their objects are found along the way.
    with zipfile.ZipFile(file, "w") as archive, tempfile.TemporaryFile(dir=objects.root.parent) as lines:
        members = _Members(archive, file)
        scrubber = Scrubber(objects, redactor, lambda ref, data: members.add(layout.OBJECTS + ref, data), meter.step)
        for record in retold(records(), scrubber.ref, redactor.text):
            lines.write(line := layout.encode_record(record))
            digest.update(line)
            meter.step()
        with members.open(layout.EVENTS, lines.tell()) as member:
            lines.seek(0)
            shutil.copyfileobj(lines, member, CHUNK)
        notes = scrubber.notes()
        manifest = layout.Manifest(
            run=run_id, events=found.events, events_sha256=digest.hexdigest(), notes=tuple(notes)
        )
        members.add(layout.MANIFEST, manifest.model_dump_json(indent=2).encode())
    meter.finish()
    return notes


class _Members:
    """They carry no time, so the same run always gives the same file."""

    def __init__(self, archive: zipfile.ZipFile, file: BinaryIO) -> None:
        self._archive, self._file, self._expanded = archive, file, 0

    def add(self, name: str, data: bytes) -> None:
        with self.open(name, len(data)) as member:
            member.write(data)

    def open(self, name: str, size: int) -> IO[bytes]:
        self._expanded += size
        info = zipfile.ZipInfo(name)
        # Files that shrink very well must not make a bundle that its reader takes for a zip bomb.
        may_shrink = self._expanded <= layout.may_expand_to(self._file.tell())
        info.compress_type, info.file_size = zipfile.ZIP_DEFLATED if may_shrink else zipfile.ZIP_STORED, size
        return self._archive.open(info, "w")

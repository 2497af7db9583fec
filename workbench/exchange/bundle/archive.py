"""Reads a bundle's zip. Nothing is unpacked by its name, and nothing in it is believed before it is checked."""

import hashlib
import json
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from workbench.core.calling.schema import explain
from workbench.core.errors import BadInput
from workbench.core.events import Record
from workbench.core.text import one_line
from workbench.exchange.bundle import layout
from workbench.exchange.bundle.layout import EVENTS, MANIFEST, OBJECTS, Manifest
from workbench.store.database import StoreError
from workbench.store.objects import CHUNK

_BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, RuntimeError, OSError)
_ENCRYPTED = 1


class Archive:
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._path = path
        packed = file.seek(0, 2)
        with self._reading("it is no whole zip file, so it may have been cut short"):
            self._zip = zipfile.ZipFile(file)
        members = self._zip.infolist()
        self.sizes = {member.filename: member.file_size for member in members}
        # zipfile puts no bound on one step of the other methods.
        methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        odd = [each for each in members if each.compress_type not in methods or each.flag_bits & _ENCRYPTED]
        if odd:
            raise self.refuse(f"{_shown(odd[0].filename)} is encrypted, or packed by another method than deflate")
        self.manifest = self._manifest()  # before the names, which a newer version may choose otherwise
        for member in members:
            if member.filename != OBJECTS and not layout.MEMBER.fullmatch(member.orig_filename):
                raise self.refuse(f"it holds {_shown(member.orig_filename)}, which is no part of a bundle")
        if len(self.sizes) != len(members):
            raise self.refuse("it holds two files of one name")
        if EVENTS not in self.sizes:
            raise self.refuse(f"it has no {EVENTS}")
        self.expanded = sum(self.sizes.values())
        if self.expanded > layout.may_expand_to(packed):
            raise self.refuse(f"its {packed:,} bytes would expand to {self.expanded:,}, more than any bundle's do")

    def refuse(self, cause: str) -> BadInput:
        return BadInput(f"{self._path} cannot be opened: {cause.rstrip('.')}.")

    def records(self) -> Iterator[Record]:
        digest, seq, record = hashlib.sha256(), 0, None
        for seq, line in enumerate(self._lines(), 1):
            digest.update(line)
            if len(line) > layout.LARGEST_RECORD:
                raise self.refuse(f"line {seq} of {EVENTS} is longer than {layout.LARGEST_RECORD >> 20} MB")
            try:
                record = layout.decode_record(line)
            except (ValidationError, StoreError) as error:
                cause = explain(error) if isinstance(error, ValidationError) else str(error)
                raise self.refuse(f"line {seq} of {EVENTS} is no event. {one_line(cause, 300)}") from None
            if record.seq != seq:
                raise self.refuse(f"line {seq} of {EVENTS} holds event {record.seq}")
            yield record
        if seq != self.manifest.events:
            raise self.refuse(f"it has {seq:,} of its {self.manifest.events:,} events")
        if digest.hexdigest() != self.manifest.events_sha256:
            raise self.refuse(f"{EVENTS} does not match its digest")
        if record and record.more:
            raise self.refuse(f"{EVENTS} ends in the middle of a commit")

    def size(self, ref: str, named_by: str) -> int:
        if (size := self.sizes.get(OBJECTS + ref)) is None:
            raise self.refuse(f"it lacks the object {_shown(ref)}, which {named_by} names")
        return size

    def chunks(self, ref: str) -> Iterator[bytes]:
        """Raises after the last if they are not the bytes that `ref` names."""
        digest, size = hashlib.sha256(), 0
        with self._reading(f"the object {ref} is damaged"), self._zip.open(OBJECTS + ref) as member:
            while chunk := member.read(CHUNK):
                digest.update(chunk)
                size += len(chunk)
                yield chunk
        if digest.hexdigest() != ref or size != self.sizes[OBJECTS + ref]:
            raise self.refuse(f"the object {ref} does not match its digest")

    def _lines(self) -> Iterator[bytes]:
        with self._reading(f"{EVENTS} is damaged"), self._zip.open(EVENTS) as member:
            yield from iter(partial(member.readline, layout.LARGEST_RECORD + 1), b"")

    def _manifest(self) -> Manifest:
        if MANIFEST not in self.sizes:
            raise self.refuse(f"it has no {MANIFEST}, so it is no bundle")
        if self.sizes[MANIFEST] > layout.LARGEST_MANIFEST:
            raise self.refuse(f"{MANIFEST} is larger than {layout.LARGEST_MANIFEST >> 20} MB")
        with self._reading(f"{MANIFEST} is damaged"), self._zip.open(MANIFEST) as member:
            data = member.read(layout.LARGEST_MANIFEST)
            fields = json.loads(data)
        if not isinstance(fields, dict) or fields.get("format") != layout.FORMAT:
            raise self.refuse(f"its {MANIFEST} is not a bundle's")
        if type(version := fields.get("version")) is not int or version < 1:
            raise self.refuse(f"{MANIFEST} has no format version")
        if version > layout.VERSION:
            raise self.refuse(f"it is in format {version}, from a newer Horizon Workbench. Upgrade to open it")
        try:
            return Manifest.model_validate_json(data)
        except ValidationError as error:
            raise self.refuse(f"{MANIFEST} is damaged. {one_line(explain(error), 300)}") from None

    @contextmanager
    def _reading(self, cause: str) -> Iterator[None]:
        try:
            yield
        except _BROKEN_ZIP as error:
            raise self.refuse(f"{cause} ({one_line(str(error), 120)})") from None


def _shown(name: str) -> str:
    return repr(name[:100])

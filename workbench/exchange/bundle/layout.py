"""What a bundle holds, and how much of it. It is a zip of a manifest, the events as JSON lines, and objects."""

import json
import re

from pydantic import Field, FiniteFloat

from workbench.core.events import Record
from workbench.core.frozen import Frozen
from workbench.core.messages import Json
from workbench.core.plan import Author
from workbench.store.log.codec import decode_event

SUFFIX = ".workbench"
FORMAT, VERSION = "horizon-workbench-bundle", 1
MANIFEST, EVENTS, OBJECTS = "manifest.json", "events.jsonl", "objects/"
MEMBER = re.compile(r"manifest\.json|events\.jsonl|objects/[0-9a-f]{64}")

LARGEST_MANIFEST = 1 << 20
LARGEST_RECORD = 64 << 20  # one event, or one folder's list
MOST_ENTRIES = 5_000_000  # in one snapshot
LARGEST_SNAPSHOT = 100 * 10**9
_ALWAYS_ALLOWED, _MOST_EXPANSION = 64 << 20, 100
_YEAR_9999 = 253_370_764_800


class Manifest(Frozen):
    format: str = FORMAT
    version: int = VERSION
    run: str  # its id where it was made
    events: int = Field(ge=1)
    events_sha256: str
    notes: tuple[str, ...] = ()  # what was left out or redacted


class _Line(Frozen):
    seq: int
    at: FiniteFloat = Field(ge=0, le=_YEAR_9999)
    round: int = Field(ge=0, lt=2**31)
    kind: str
    version: int
    author: Author
    command: str | None = None
    more: bool = False
    event: Json


def may_expand_to(packed: int) -> int:
    return max(_ALWAYS_ALLOWED, packed * _MOST_EXPANSION)


def encode_record(record: Record) -> bytes:
    event = record.event
    fields = vars(record) | {"kind": event.kind, "version": event.version, "event": event.model_dump(mode="json")}
    return _Line(**fields).model_dump_json().encode() + b"\n"


def decode_record(data: bytes) -> Record:
    """Raises ValidationError or StoreError."""
    line = _Line.model_validate_json(data)
    event = decode_event(line.kind, line.version, json.dumps(line.event))
    return Record(line.seq, line.at, line.round, event, line.author, line.command, line.more)

"""Events and states as stored bytes."""

import dataclasses
import json
import zlib
from collections.abc import Callable
from functools import cache

from pydantic import TypeAdapter, ValidationError

from workbench.core import plan, state
from workbench.core.events import Event, event_types
from workbench.core.messages import Json
from workbench.core.state import State
from workbench.store.bodies import pack, unpack
from workbench.store.database import StoreError

# By kind and old version: the body in the next version. Logs are never rewritten.
UPGRADES: dict[tuple[str, int], Callable[[Json], Json]] = {}
# Raise it when old events fold to another state than before. New fields are noticed without it.
_FOLD = 2


def encode_event(event: Event) -> str | bytes:
    return pack(event.model_dump_json())


def decode_event(kind: str, version: int, body: str | bytes) -> Event:
    event_type = event_types().get(kind)
    if event_type is None or version > event_type.version:
        raise StoreError(f"The event {kind} (version {version}) is from a newer Horizon Workbench. Upgrade to open it.")
    try:
        if version == event_type.version:
            return event_type.model_validate_json(unpack(body))
        fields = json.loads(unpack(body))
        for old in range(version, event_type.version):
            fields = UPGRADES[kind, old](fields)
        return event_type.model_validate(fields)
    except (ValueError, LookupError) as error:
        raise StoreError(f"An event of the kind {kind} is damaged: {error}") from error


@cache
def state_layout() -> str:
    """Checkpoints of any other layout are ignored."""
    classes = [value for module in (state, plan) for value in vars(module).values() if dataclasses.is_dataclass(value)]
    names = " ".join(field.name for each in classes for field in dataclasses.fields(each))
    return f"{_FOLD}-{zlib.crc32(names.encode()):08x}"


@cache
def _states() -> TypeAdapter[State]:
    return TypeAdapter(State)


def encode_state(folded: State) -> bytes:
    return zlib.compress(_states().dump_json(folded), 1)


def decode_state(data: bytes) -> State | None:
    try:
        return _states().validate_json(zlib.decompress(data))
    except (ValidationError, zlib.error):
        return None

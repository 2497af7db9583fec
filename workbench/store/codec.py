"""Events as stored bytes."""

import json
from collections.abc import Callable

from workbench.core.events import Event, event_types
from workbench.core.messages import Json
from workbench.store.bodies import pack, unpack
from workbench.store.database import RESTORE, StoreError

# By kind and old version: the body in the next version. Logs are never rewritten.
UPGRADES: dict[tuple[str, int], Callable[[Json], Json]] = {}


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
        raise StoreError(f"An event of the kind {kind} is damaged. {RESTORE} The cause: {error}") from error

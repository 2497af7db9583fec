"""Events as stored bytes."""

import json
from collections.abc import Callable

from workbench.core.events import Event, event_types
from workbench.core.messages import Json
from workbench.core.text import one_line
from workbench.store.database import RESTORE, Damaged, Newer
from workbench.store.log.bodies import pack, unpack

# By kind and old version: the body in the next version. Logs are never rewritten.
UPGRADES: dict[tuple[str, int], Callable[[Json], Json]] = {}


def encode_event(event: Event) -> str | bytes:
    return pack(event.model_dump_json())


def known_type(kind: str, version: int) -> type[Event]:
    if not (isinstance(kind, str) and kind.isidentifier() and isinstance(version, int)):
        raise Damaged(f"An event's kind or version is damaged. {RESTORE}")
    event_type = event_types().get(kind)
    if event_type is None or version > event_type.version:
        raise Newer(f"The event {kind} (version {version}) is from a newer Horizon Workbench. Upgrade to open it.")
    return event_type


def decode_event(kind: str, version: int, body: str | bytes) -> Event:
    event_type = known_type(kind, version)
    try:
        if version == event_type.version:
            return event_type.model_validate_json(unpack(body))
        fields = json.loads(unpack(body))
        for old in range(version, event_type.version):
            fields = UPGRADES[kind, old](fields)
        return event_type.model_validate(fields)
    except (ValueError, LookupError, TypeError) as error:
        cause = one_line(str(error), 200)
        raise Damaged(f"An event of the kind {kind} is damaged. {RESTORE} The cause: {cause}") from error

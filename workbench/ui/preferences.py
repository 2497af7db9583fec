"""What the window remembers between launches. Losing it loses no work.

It is read before the first paint, so it does without pydantic.
"""

import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from workbench.core.errors import WorkbenchError
from workbench.store.home import Home

Appearance = Literal["system", "light", "dark"]
_FILE, _FORMAT = "window.json", 1
_HEX = re.compile("(?:[0-9a-f]{2})*")


@dataclass
class Preferences:
    format: int = _FORMAT
    run: str | None = None
    appearance: Appearance = "system"
    geometry: str = ""
    docks: str = ""
    closed: list[str] = field(default_factory=list)  # docks
    front: list[str] = field(default_factory=list)  # docks that are on top of their tabs
    heights: dict[str, int] = field(default_factory=dict)  # of docks
    tabs: dict[str, str] = field(default_factory=dict)
    recent: list[str] = field(default_factory=list)  # chosen in the palette, latest first
    timeline: bool = True  # unfolded
    folder: str = ""
    cap: str = "5.00"
    model: str = ""  # the last one chosen for a new run
    models: dict[str, list[str]] = field(default_factory=dict)  # by provider, from its last connection test

    @classmethod
    def load(cls, home: Home) -> "Preferences":
        """What is damaged falls back by itself, and costs no other choice."""
        try:
            saved = json.loads((home.root / _FILE).read_bytes())
        except (OSError, ValueError, RecursionError):
            return cls()
        if not isinstance(saved, dict):
            return cls()
        found = cls(**{f.name: saved[f.name] for f in fields(cls) if f.name in saved and _is(saved[f.name], f.type)})
        found.geometry, found.docks = (text if _HEX.fullmatch(text) else "" for text in (found.geometry, found.docks))
        return found if found.format <= _FORMAT else cls(format=found.format)

    def save(self, home: Home) -> None:
        if self.format > _FORMAT:  # a newer version's file stays as it is
            return
        with suppress(OSError, ValueError, WorkbenchError):
            home.create()
            fresh = home.root / f"{_FILE}.new"
            fresh.touch(mode=0o600)
            fresh.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")
            fresh.replace(home.root / _FILE)


def _is(value: object, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return value in parts
    if origin is list:
        return isinstance(value, list) and all(_is(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_is(item, parts[1]) for item in value.values())
    return isinstance(value, kind)

"""What the window remembers between launches. Losing it loses no work."""

import json
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from workbench.core.errors import WorkbenchError
from workbench.store.home import Home

Appearance = Literal["system", "light", "dark"]
_FILE, _FORMAT = "window.json", 1
_HEX = "^(?:[0-9a-f]{2})*$"


class Preferences(BaseModel):
    format: int = _FORMAT
    run: str | None = None
    appearance: Appearance = "system"
    geometry: str = Field("", pattern=_HEX)
    docks: str = Field("", pattern=_HEX)
    closed: list[str] = Field(default_factory=list)  # docks
    heights: dict[str, Annotated[int, Field(gt=0, lt=2**15)]] = Field(default_factory=dict)  # of docks
    tabs: dict[str, str] = Field(default_factory=dict)
    recent: list[str] = Field(default_factory=list)  # chosen in the palette, latest first
    timeline: bool = True  # unfolded
    folder: str = ""
    cap: str = "5.00"
    models: dict[str, list[str]] = Field(default_factory=dict)  # by provider, from its last connection test

    @classmethod
    def load(cls, home: Home) -> "Preferences":
        """What is damaged falls back by itself, and costs no other choice."""
        try:
            saved = json.loads((home.root / _FILE).read_bytes())
        except (OSError, ValueError, RecursionError):
            return cls()
        if not isinstance(saved, dict):
            return cls()
        try:
            found = cls.model_validate(saved)
        except ValidationError as error:
            damaged = {problem["loc"][0] for problem in error.errors() if problem["loc"]}
            found = cls.model_validate({name: saved[name] for name in saved.keys() & cls.model_fields.keys() - damaged})
        return found if found.format <= _FORMAT else cls(format=found.format)

    def save(self, home: Home) -> None:
        if self.format > _FORMAT:  # a newer version's file stays as it is
            return
        with suppress(OSError, ValueError, WorkbenchError):
            home.create()
            (home.root / _FILE).write_text(self.model_dump_json(indent=1), encoding="utf-8")

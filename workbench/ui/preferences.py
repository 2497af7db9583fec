"""What the window remembers between launches. Losing it loses no work."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from workbench.core.errors import WorkbenchError
from workbench.store.home import Home

Appearance = Literal["system", "light", "dark"]
_FILE = "window.json"


class Preferences(BaseModel):
    run: str | None = None
    appearance: Appearance = "system"
    geometry: str = Field("", pattern="^(?:[0-9a-f]{2})*$")
    splits: dict[str, list[int]] = Field(default_factory=dict)
    timeline: bool = True  # unfolded
    folder: str = ""
    cap: str = "5.00"
    models: dict[str, list[str]] = Field(default_factory=dict)  # by provider, from its last connection test

    @classmethod
    def load(cls, home: Home) -> "Preferences":
        try:
            return cls.model_validate_json((home.root / _FILE).read_bytes())
        except (OSError, ValidationError):
            return cls()

    def save(self, home: Home) -> None:
        with suppress(OSError, ValueError, WorkbenchError):
            home.create()
            (home.root / _FILE).write_text(self.model_dump_json(indent=1), encoding="utf-8")

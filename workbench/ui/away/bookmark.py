"""The last event of a run that the person has had before them. It lies with the run, and is deleted with it."""

import os
from contextlib import suppress

from pydantic import BaseModel, Field, ValidationError

from workbench.store.home import Home

_FORMAT = 1


class _Stored(BaseModel):
    format: int
    seq: int = Field(0, ge=0)


class Bookmark:
    """Losing it loses no work, so a file that cannot be read or written is no error."""

    def __init__(self, home: Home, run_id: str) -> None:
        self._path = home.run(run_id) / "seen.json"
        try:
            stored = _Stored.model_validate_json(self._path.read_bytes())
        except (OSError, ValidationError):
            stored = _Stored(format=_FORMAT)
        self._newer = stored.format > _FORMAT
        self.seq = 0 if self._newer else stored.seq  # 0: never seen

    def move(self, seq: int) -> None:
        moved, self.seq = seq != self.seq, seq
        if moved and not self._newer:
            with suppress(OSError), open(self._path, "w", encoding="utf-8", opener=_private) as file:
                file.write(_Stored(format=_FORMAT, seq=seq).model_dump_json())


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)

"""The base of every value that is written to a log."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # Validators are built on first use, which keeps short commands quick to start.
    model_config = ConfigDict(frozen=True, defer_build=True)

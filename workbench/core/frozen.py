"""Values that never change: the base of all that is written to a log, and changed copies of the state."""

import dataclasses
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # Validators are built on first use, which keeps short commands quick to start.
    model_config = ConfigDict(frozen=True, defer_build=True)


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(old: Any, /, **changes: Any) -> Any:
        """As `dataclasses.replace`, which passes every field through `__init__` and would be half of a fold's time."""
        fields = vars(old) | changes
        if len(fields) != len(old.__dataclass_fields__):  # it holds a cached value, or a name is wrong
            return dataclasses.replace(old, **changes)
        new = object.__new__(type(old))
        vars(new).update(fields)
        return new

"""What a run was told of earlier runs. The text is here, so a replay or a fork needs no shared memory."""

from typing import Literal

from workbench.core.events.base import Event
from workbench.core.frozen import Frozen
from workbench.core.messages import Role


class Retrieved(Frozen):
    id: int
    line: str  # as the model got it


class MemoryRetrieved(Event):
    """It follows the start of the turn whose briefing holds these."""

    kind = "memory_retrieved"
    role: Role
    items: tuple[Retrieved, ...] = ()
    method: Literal["text", "text and meaning"] = "text"
    left_out: int = 0  # that matched, and did not fit the budget
    note: str = ""  # what went wrong, for the person

"""What only an imported run holds. All of it is the source's word, and none of it was checked here."""

from typing import Literal

from workbench.core.events.base import Event
from workbench.core.events.turn import Billed
from workbench.core.messages import Image

BUNDLE = "bundle"
Voice = Literal["user", "system", "contract", "claim", "note"]


class RunImported(Event):
    """The second event of another tool's run; or, with the format BUNDLE, the last of a bundle's own log."""

    kind = "run_imported"
    format: str
    source: str  # the name of the file or folder
    agent: str = ""
    folder: str = ""  # where it worked, perhaps on another machine; it is only ever shown
    outcome: str = ""  # a bundle's status when it was made, in words
    notes: tuple[str, ...] = ()  # what the source lacks
    warnings: tuple[str, ...] = ()  # what was skipped


class TurnImported(Event):
    """It comes just before the start of a turn."""

    kind = "turn_imported"
    label: str = ""  # who is at work, where the role does not say it
    continues: int | None = None  # the start of the turn before it in the same context


class MessageImported(Event):
    kind = "message_imported"
    voice: Voice
    title: str
    text: str
    images: tuple[Image, ...] = ()


class VerdictImported(Event):
    """Another harness's audit. It verifies nothing here."""

    kind = "verdict_imported"
    passed: bool
    title: str
    text: str


class UsageImported(Billed):
    """The part of a source's total that it puts down to no model call."""

    kind = "usage_imported"

"""What is remembered across runs."""

import re
from typing import Literal

from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.messages import Role
from workbench.core.text import printable

Kind = Literal["fact", "lesson", "skill"]
Status = Literal["proposed", "approved", "rejected", "retracted", "superseded"]
LIVE: tuple[Status, ...] = ("proposed", "approved")
USER = "user"  # the scope of all workspaces; any other is a workspace's real path
LONGEST_TEXT, LONGEST_DESCRIPTION, LONGEST_BODY = 2000, 1024, 40_000
_SKILL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


class Source(Frozen):
    run: str
    seq: int
    scripted: bool = False


class Use(Frozen):
    """A turn whose briefing held the item."""

    run: str
    seq: int  # of its `memory_retrieved` event
    role: Role
    round: int
    at: float
    calls: tuple[int, ...] = ()  # the turn's model requests, from the run's log


class Item(Frozen):
    id: int = 0
    kind: Kind = "lesson"
    scope: str = USER
    status: Status = "proposed"
    text: str  # of a skill: when to use it
    name: str = ""  # of a skill
    body: str = ""  # a skill's instructions
    check: str | None = None  # that proved a fact
    evidence: str = ""
    pinned: bool = False
    sources: tuple[Source, ...] = ()  # the first, then those that were merged into it
    note: str = ""  # why it has its status
    replaces: tuple[int, ...] = ()  # once it is approved
    conflicts: tuple[int, ...] = ()
    created_at: float = 0.0
    updated_at: float = 0.0

    @property
    def live(self) -> bool:
        return self.status in LIVE

    def but(self, **changes: object) -> "Item":
        return self.model_copy(update=changes)


def checked(item: Item) -> Item:
    """Tidied, or BadInput."""
    text, name, body = (printable(part).strip() for part in (item.text, item.name, item.body))
    longest = LONGEST_DESCRIPTION if item.kind == "skill" else LONGEST_TEXT
    if not text:
        raise BadInput("Say when the skill is of use." if item.kind == "skill" else "The text is empty.")
    if len(text) > longest:
        raise BadInput(f"The text has {len(text):,} characters, and {longest:,} is the limit.")
    if item.scope != printable(item.scope):
        raise BadInput("The workspace's path holds characters that are not text.")
    tidy = {"evidence": printable(item.evidence)[:LONGEST_TEXT], "note": printable(item.note)[:LONGEST_TEXT]}
    item = item.but(text=text, name=name, body=body, check=printable(item.check or "") or None, **tidy)
    if item.kind != "skill":
        if name or body:
            raise BadInput("Only a skill has a name and instructions.")
    elif not _SKILL_NAME.fullmatch(name) or len(name) > 64:
        raise BadInput("A skill needs a name of up to 64 small letters, digits and hyphens, such as cut-a-release.")
    elif not body or len(body) > LONGEST_BODY:
        raise BadInput(f"A skill needs instructions, of up to {LONGEST_BODY:,} characters.")
    return item


def skill_name(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower())[:6])[:64].strip("-")

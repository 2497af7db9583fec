"""How an item looks."""

from pathlib import PurePath

from workbench.core.text import one_line
from workbench.memory.items import USER, Item, Status
from workbench.ui.looks import Look
from workbench.ui.widgets.rows import Row

EVERYWHERE = "All workspaces"
_LOOKS: dict[Status, Look] = {
    "proposed": Look("question", "Proposed", "attention"),
    "approved": Look("check", "Approved", "good"),
    "rejected": Look("cross", "Rejected", "quiet"),
    "retracted": Look("dropped", "Retracted", "quiet"),
    "superseded": Look("stale", "Superseded", "quiet"),
}


def look_of(item: Item) -> Look:
    return Look("flag", "Pinned", "person") if item.pinned else _LOOKS[item.status]


def scope_words(scope: str) -> str:
    return EVERYWHERE if scope == USER else scope


def row_of(item: Item) -> Row:
    look = Look("alert", f"{look_of(item).word}, in conflict", "bad") if item.conflicts else look_of(item)
    place = EVERYWHERE if item.scope == USER else PurePath(item.scope).name
    return Row(one_line(item.text, 200), look, one_line(f"{item.kind} {item.id} · {place}"))

"""The tools of a long-lived agent's desk. All but `open_memory` need only the state."""

from functools import cache
from itertools import islice, takewhile
from typing import Literal

from pydantic import Field

from workbench.core import clock
from workbench.core import events as e
from workbench.core.calling.role_tools import MaybeWords
from workbench.core.calling.schema import parameters
from workbench.core.desk import MOST_ITEMS, Drawer, Item, checked
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.messages import ToolSpec
from workbench.core.state import State
from workbench.core.text import excerpt

_SHOWN = 12_000
_QUERY = Field(None, description="For read: words to look for. Leave out for the latest.")


class Notebook(Frozen):
    """Your notes, kept word for word. Write down exact facts that you will need much later. Nobody verifies them."""

    action: Literal["write", "read", "delete"]
    title: MaybeWords = Field(None, description="Writing under an existing title replaces that note.")
    text: MaybeWords = None
    query: MaybeWords = _QUERY


class Contacts(Notebook):
    """People, with how to reach them and what you know of them. The title is the name."""


class Calendar(Frozen):
    """Your calendar. An entry wakes you at its start, unless you say otherwise."""

    action: Literal["write", "read", "delete"]
    id: MaybeWords = Field(None, description="Of the entry to replace or delete.")
    title: MaybeWords = None
    start: MaybeWords = Field(None, description="ISO 8601, in your time zone. For read: from when.")
    end: MaybeWords = Field(None, description="For read: until when; by default 30 days on.")
    text: MaybeWords = None
    repeat: MaybeWords = Field(None, description="An iCalendar rule, such as FREQ=WEEKLY;BYDAY=MO.")
    wakes: bool = True


class Messages(Frozen):
    """Send the person a message without waiting for an answer, or read what you both have written."""

    action: Literal["send", "read"]
    title: MaybeWords = None
    text: MaybeWords = None
    query: MaybeWords = _QUERY


class OpenMemory(Frozen):
    """Open an entry of your past: a summary gives its parts, and an event its whole text. Or search all of it."""

    id: MaybeWords = Field(None, description="Such as m412.")
    query: MaybeWords = None


DESK_TOOLS: dict[str, type[Frozen]] = {
    "notebook": Notebook,
    "calendar": Calendar,
    "contacts": Contacts,
    "messages": Messages,
}
OPEN_MEMORY = "open_memory"


@cache
def desk_specs() -> tuple[ToolSpec, ...]:
    tools: dict[str, type[Frozen]] = {**DESK_TOOLS, OPEN_MEMORY: OpenMemory}
    return tuple(
        ToolSpec(name=name, description=t.__doc__ or "", parameters=parameters(t)) for name, t in tools.items()
    )


def answer(state: State, call: Frozen) -> tuple[str, list[e.Event]]:
    if isinstance(call, Calendar):
        return _calendar(state, call)
    assert isinstance(call, Notebook | Messages)
    drawer: Drawer = (
        "outbox" if isinstance(call, Messages) else "contacts" if isinstance(call, Contacts) else "notebook"
    )
    if call.action == "read":
        return _read(state, (drawer, "inbox") if drawer == "outbox" else (drawer,), call.query or call.title), []
    if call.action == "delete":
        return "Deleted.", [removal(state, drawer, call.title or "")]
    title = call.title or (" ".join((call.text or "").split())[:60] if drawer == "outbox" else "")
    return "Sent." if drawer == "outbox" else "Written.", [
        entry(state, Item(drawer=drawer, title=title, text=call.text or ""))
    ]


def entry(state: State, item: Item, place: int = 0) -> e.DeskChanged:
    item = checked(item)
    named = item.drawer in ("notebook", "contacts")
    item_id = item.title.casefold() if named else item.id or f"{state.seq}{f'.{place}' if place else ''}"
    item = item.model_copy(update={"id": item_id, "at": item.at or state.at})
    held = sum(other.drawer == item.drawer for other in state.desk.values()) + place
    if held >= MOST_ITEMS and item.key not in state.desk and item.drawer not in ("inbox", "outbox"):
        raise BadInput(f"The {item.drawer} can hold {MOST_ITEMS:,} entries. Delete some that are done with.")
    return e.DeskChanged(item=item)


def removal(state: State, drawer: Drawer, item_id: str) -> e.DeskChanged:
    item = state.desk.get(f"{drawer}/{item_id}") or state.desk.get(f"{drawer}/{' '.join(item_id.split()).casefold()}")
    if item is None:
        raise BadInput(f"The {drawer} has no entry {excerpt(item_id, 200)!r}.")
    return e.DeskChanged(item=item, removed=True)


def upcoming(state: State, start: float, end: float, most: int) -> list[str]:
    entries = (item for item in state.desk.values() if item.drawer == "calendar")
    found = [
        (at, item.line(state.config.zone, at))
        for item in entries
        for at in islice(takewhile(lambda at: at <= end, item.occurrences(start - 1)), most)
    ]
    more = (
        [f"(and more, after {clock.when(sorted(found)[most - 1][0], state.config.zone)})"] if len(found) > most else []
    )
    return [*(text for _, text in sorted(found)[:most]), *more]


def _calendar(state: State, call: Calendar) -> tuple[str, list[e.Event]]:
    zone = state.config.zone
    start, end = (clock.parse_time(text, zone) if text else None for text in (call.start, call.end))
    if call.action == "read":
        start = start or state.at
        return excerpt(
            "\n".join(upcoming(state, start, end or start + 30 * clock.DAY, 60)), _SHOWN
        ) or "No entries.", []
    if call.action == "delete":
        return "Deleted.", [removal(state, "calendar", call.id or "")]
    said = {"id": call.id or "", "title": call.title or "", "text": call.text or "", "repeat": call.repeat or ""}
    changed = entry(
        state,
        Item.model_validate(
            {"drawer": "calendar", "start": start, "end": end, "zone": zone, "wakes": call.wakes, **said}
        ),
    )
    if call.wakes and next(changed.item.occurrences(state.at), None) is None:
        raise BadInput(f"That is in the past, so it cannot wake you. It is now {clock.when(state.at, zone)}.")
    return f"Written: {changed.item.line(zone)}", [changed]


def _read(state: State, drawers: tuple[Drawer, ...], query: str | None) -> str:
    items, words = [item for item in state.desk.values() if item.drawer in drawers], (query or "").casefold().split()

    def score(item: Item) -> int:
        return sum(3 * (word in item.title.casefold()) + (word in item.text.casefold()) for word in words)

    found = sorted((item for item in items if score(item) or not words), key=lambda item: (score(item), item.at))
    lines, room = list[str](), _SHOWN
    while found and (room := room - len(text := found[-1].line(state.config.zone))) > 0:
        lines.append(text)
        found.pop()
    more = [f"({len(found)} more; ask with other words)"] if found else []
    return "\n\n".join([*lines, *more]) or "Nothing matches."

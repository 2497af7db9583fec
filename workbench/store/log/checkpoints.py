"""The fold up to an event, stored. Disposable: it only saves time.

The plan, the facts and the spend grow with a run, so whole states would take quadratic room. They are cut into parts
that are named by their content. Checkpoints share the parts that did not change, on the disk and in memory.
"""

import dataclasses
import hashlib
import json
import sqlite3
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from pydantic import TypeAdapter

from workbench.core import plan, state
from workbench.core.frozen import replace
from workbench.core.state import State

PARTS = "CREATE TABLE IF NOT EXISTS parts (id INTEGER PRIMARY KEY, body BLOB NOT NULL)"
# Raise it when old events fold to another state than before. New fields are noticed without it.
_FOLD = 3
_GROWING = ("facts", "checks", "spend_by_round", "spend_by_node")  # and the plan's nodes
_ENTRIES = 32  # in a part
_SPARE_PARTS = 200  # kept decoded, besides those of the largest state

Query = Callable[..., list[Any]]


class _Part(NamedTuple):
    entries: list[tuple[Any, Any]]
    id: int
    body: bytes


@cache
def state_layout() -> str:
    """Checkpoints of any other layout are ignored."""
    classes = [value for module in (state, plan) for value in vars(module).values() if dataclasses.is_dataclass(value)]
    names = " ".join(field.name for each in classes for field in dataclasses.fields(each))
    return f"{_FOLD}-{zlib.crc32(names.encode()):08x}"


class Saver:
    """It encodes only the parts that differ from those of the state before."""

    def __init__(self) -> None:
        self._parts: dict[tuple[str, int], _Part] = {}

    def save(self, connection: sqlite3.Connection, folded: State) -> None:
        """Within the caller's transaction."""
        growing = {"nodes": folded.plan.nodes, **{name: getattr(folded, name) for name in _GROWING}}
        parts = {name: self._cut(name, list(whole.items())) for name, whole in growing.items()}
        emptied: dict[str, Any] = {name: {} for name in _GROWING}
        rest = replace(folded, plan=replace(folded.plan, nodes={}), **emptied)
        ids = json.dumps({name: [part.id for part in cut] for name, cut in parts.items()}, separators=(",", ":"))
        # All of them, since an earlier transaction may have been rolled back.
        rows = [(part.id, part.body) for cut in parts.values() for part in cut]
        connection.executemany("INSERT OR IGNORE INTO parts (id, body) VALUES (?, ?)", rows)
        connection.execute(
            "INSERT OR REPLACE INTO checkpoints (seq, layout, state) VALUES (?, ?, ?)",
            (folded.seq, state_layout(), zlib.compress(b"%b\n%b" % (ids.encode(), _adapter("").dump_json(rest)), 1)),
        )

    def _cut(self, name: str, entries: list[tuple[Any, Any]]) -> list[_Part]:
        parts = []
        for start in range(0, len(entries), _ENTRIES):
            some, part = entries[start : start + _ENTRIES], self._parts.get((name, start))
            if part is None or part.entries != some:
                text = _adapter(name).dump_json(dict(some))
                digest = hashlib.blake2b(text, digest_size=8, person=name.encode()).digest()
                part = self._parts[name, start] = _Part(some, int.from_bytes(digest, signed=True), zlib.compress(text))
            parts.append(part)
        return parts


class Loader:
    """May be shared between threads."""

    def __init__(self) -> None:
        self._parts: OrderedDict[int, dict[Any, Any]] = OrderedDict()
        self._room = _SPARE_PARTS
        self._lock = threading.Lock()

    def load(self, query: Query, at: int, after: int) -> State | None:
        """The last checkpoint between the two events, unless it is damaged or of another layout."""
        select = "SELECT layout, state FROM checkpoints WHERE seq <= ? AND seq > ? ORDER BY seq DESC LIMIT 1"
        rows = query(select, at, after)
        if not rows or rows[0][0] != state_layout():
            return None
        try:
            ids, _, text = zlib.decompress(rows[0][1]).partition(b"\n")
            rest: State = _adapter("").validate_json(text)
            growing = self._join(query, json.loads(ids))
            return replace(rest, plan=replace(rest.plan, nodes=growing.pop("nodes")), **growing)
        except (ValueError, LookupError, zlib.error):
            return None

    def _join(self, query: Query, ids: dict[str, list[int]]) -> dict[str, Any]:
        growing: dict[str, Any] = {name: {} for name in ids}
        with self._lock:
            for name, whole in growing.items():
                for key in ids[name]:
                    if key not in self._parts:
                        body = query("SELECT body FROM parts WHERE id = ?", key)[0][0]
                        self._parts[key] = _adapter(name).validate_json(zlib.decompress(body))
                    self._parts.move_to_end(key)
                    whole.update(self._parts[key])
            self._room = max(self._room, sum(map(len, ids.values())) + _SPARE_PARTS)
            while len(self._parts) > self._room:
                self._parts.popitem(last=False)
        return growing


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    """Of a growing field, or of the whole state."""
    kind = get_type_hints(plan.Plan if name == "nodes" else State)[name] if name else State
    return TypeAdapter(kind)


def prepare() -> None:
    """Builds the decoders, which the first load would otherwise wait for."""
    for name in ("", "nodes", *_GROWING):
        _adapter(name)

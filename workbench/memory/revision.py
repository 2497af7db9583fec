"""Changes to the memory, in one transaction: it merges duplicates, flags contradictions and supersedes."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.core.errors import BadInput
from workbench.core.events import MemoryRetrieved, Record
from workbench.memory.items import LIVE, USER, Item, Status, checked
from workbench.memory.likeness import contradict, fingerprint, many_words
from workbench.memory.shelf import Shelf
from workbench.memory.skill_files import write_skills
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.log.searchable import spaced

_MOST_SOURCES, _NEIGHBOURS = 20, 12


@contextmanager
def revising(home: Home) -> Iterator["Revision"]:
    """All of it or nothing."""
    home.create()
    with Control(home).transaction() as connection:
        revision = Revision(connection)
        yield revision
        for scope in revision.skill_scopes:
            write_skills(home, scope, revision.where("scope = ? AND kind = 'skill' AND status = 'approved'", scope))


class Revision(Shelf):
    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(lambda query, *values: connection.execute(query, values).fetchall())
        self.skill_scopes: set[str] = set()

    def propose(self, item: Item) -> Item:
        """What a person has turned down is not proposed again. A duplicate only adds its source."""
        item = checked(item)
        if twin := self._twin(item, ever=bool(item.sources)):
            sources = tuple(dict.fromkeys((*twin.sources, *item.sources)))
            twin = twin.but(sources=sources[:1] + sources[1:][1 - _MOST_SOURCES :])
            if twin.status != "superseded":
                return self._save(twin)
            item = twin
        return self._relate(self._save(item.but(status="proposed", note="")))

    def keep(self, item: Item) -> Item:
        """One that no longer counts, from an export."""
        return self._twin(item := checked(item)) or self._save(item.but(pinned=False))

    def approve(self, item: int, note: str = "") -> Item:
        found = self.need(item)
        if not found.live:
            found = self._relate(self._save(found.but(status="proposed")))
        for old in self._older(found):
            self.end(old.id, "superseded", f"Replaced by {item}.")
        return self._save(self.need(item).but(status="approved", note=note, replaces=()))

    def end(self, item: int, status: Status, note: str) -> Item:
        return self._save(self.reconcile(item).but(status=status, note=note, pinned=False, replaces=()))

    def edit(self, item: Item) -> Item:
        item, old = checked(item), self.need(item.id)
        if (twin := self._twin(item)) and twin.live and twin.id != item.id:
            raise BadInput(f"Item {twin.id} says that already.")
        if (item.text, item.scope, item.name) == (old.text, old.scope, old.name) or not item.live:
            return self._save(item)
        if item.kind == "skill":
            self.skill_scopes.add(old.scope)
            if (item.name, item.scope) != (old.name, old.scope) and (taken := self._older(item)):
                raise BadInput(f"Item {taken[0].id} is a skill of that name.")
            if (item.name, item.scope) == (old.name, old.scope):  # a new wording replaces nothing
                return self._save(item)
        self.reconcile(item.id)
        item = self._relate(self._save(item.but(conflicts=())))
        return self.approve(item.id, item.note) if item.status == "approved" else item

    def reconcile(self, item: int) -> Item:
        """It contradicts nothing any more."""
        found = self.need(item)
        for other in map(self.need, found.conflicts):
            self._save(other.but(conflicts=tuple(each for each in other.conflicts if each != item)))
        return self._save(found.but(conflicts=()))

    def set_automatic(self, scope: str, on: bool) -> None:
        self.query("DELETE FROM memory_automatic WHERE scope = ?", scope)
        if on:
            self.query("INSERT INTO memory_automatic (scope) VALUES (?)", scope)

    def note_use(self, run: str, record: Record) -> None:
        event = record.event
        assert isinstance(event, MemoryRetrieved)
        query = "INSERT OR IGNORE INTO memory_uses (item, run, seq, role, round, at) VALUES (?, ?, ?, ?, ?, ?)"
        for item in event.items:
            self.query(query, item.id, run, record.seq, event.role, record.round, record.at)

    # In the next two, `+scope` makes SQLite use the other index, which finds far fewer rows.
    def _twin(self, item: Item, *, ever: bool = False) -> Item | None:
        """`ever`: its first wording counts too, so that a proposal that was edited does not come back."""
        mark = fingerprint(item)
        twins = self.where("+scope = ? AND (wording = ? OR first_wording = ?)", item.scope, mark, mark * ever)
        return max(twins, key=lambda twin: (twin.live, twin.id != item.id), default=None)

    def _older(self, item: Item) -> list[Item]:
        """Other facts on its check, or skills of its name. One audit may prove several facts with one check."""
        if not _subject(item):
            return []
        others = self.where("+scope = ? AND subject = ? AND id != ?", item.scope, _subject(item), item.id)
        return [other for other in others if other.live and not _born_together(item, other)]

    def _relate(self, item: Item) -> Item:
        older = self._older(item)
        for old in older:
            if old.status == "proposed":
                self.end(old.id, "superseded", f"Replaced by {item.id}.")
        scopes = () if item.scope == USER else (item.scope, USER)
        near = self.matching(many_words(item.text), scopes, LIVE, _NEIGHBOURS)
        against = [other for other in near if other.id != item.id and contradict(item, other)]
        for other in against:
            self._save(other.but(conflicts=tuple({*other.conflicts, item.id})))
        replaces = tuple(old.id for old in older if old.status == "approved")
        return self._save(item.but(replaces=replaces, conflicts=tuple(other.id for other in against)))

    def _save(self, item: Item) -> Item:
        now, mark = time.time(), fingerprint(item)
        number = item.id or self.query("SELECT coalesce(max(id), 0) + 1 FROM memories")[0][0]
        item = item.but(id=number, created_at=item.created_at or now, updated_at=now)
        self.query(
            "INSERT INTO memories (id, scope, kind, status, subject, wording, first_wording, version, body) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?) ON CONFLICT (id) DO UPDATE SET scope = excluded.scope, "
            "kind = excluded.kind, status = excluded.status, subject = excluded.subject, "
            "wording = excluded.wording, version = version + 1, body = excluded.body",
            *(number, item.scope, item.kind, item.status, _subject(item), mark, mark, item.model_dump_json()),
        )
        text = spaced("\n".join((item.text, item.name, item.check or "", item.body)))
        self.query("INSERT OR REPLACE INTO memory_text (rowid, text) VALUES (?, ?)", number, text)
        if item.kind == "skill":
            self.skill_scopes.add(item.scope)
        return item


def _subject(item: Item) -> str:
    return f"skill {item.name}" if item.kind == "skill" else f"check {item.check}" if item.check else ""


def _born_together(one: Item, other: Item) -> bool:
    return one.kind == "fact" and not set(one.sources).isdisjoint(other.sources)

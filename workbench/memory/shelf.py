"""Reads the memory's tables in the control database."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from workbench.core.errors import BadInput
from workbench.memory.items import Item, Status, Use

Query = Callable[..., list[Any]]  # SQL and its values
_AMONG = "IN (SELECT value FROM json_each(?))"


class Shelf:
    """No scopes or statuses means all of them."""

    def __init__(self, query: Query) -> None:
        self.query = query

    def where(self, condition: str, *values: object) -> list[Item]:
        rows = self.query(f"SELECT body FROM memories WHERE {condition} ORDER BY id DESC", *values)
        return [Item.model_validate_json(body) for (body,) in rows]

    def need(self, item: int) -> Item:
        if found := self.where("id = ?", item):
            return found[0]
        raise BadInput(f"There is no item {item} in the memory. `workbench memory list --all` shows them.")

    def items(self, scopes: Sequence[str] = (), statuses: Sequence[Status] = ()) -> list[Item]:
        """Newest first."""
        condition, values = _within(scopes, statuses)
        return self.where(condition, *values)

    def count(self, scopes: Sequence[str] = (), statuses: Sequence[Status] = ()) -> int:
        condition, values = _within(scopes, statuses)
        return sum(found for (found,) in self.query(f"SELECT count(*) FROM memories WHERE {condition}", *values))

    def matching(self, words: str, scopes: Sequence[str], statuses: Sequence[Status], limit: int) -> list[Item]:
        """Best first, by BM25. `words` is an FTS5 query."""
        if not words:
            return []
        condition, values = _within(scopes, statuses)
        joined = "memory_text CROSS JOIN memories ON id = memory_text.rowid"
        query = f"SELECT body FROM {joined} WHERE memory_text MATCH ? AND {condition} ORDER BY rank, id DESC LIMIT ?"
        return [Item.model_validate_json(body) for (body,) in self.query(query, words, *values, limit)]

    def uses(self, item: int) -> list[Use]:
        """Newest first."""
        rows = self.query("SELECT run, seq, role, round, at FROM memory_uses WHERE item = ? ORDER BY at DESC", item)
        return [Use(run=run, seq=seq, role=role, round=number, at=at) for run, seq, role, number, at in rows]

    def automatic(self) -> list[str]:
        """The scopes whose proposals need no approval."""
        return [scope for (scope,) in self.query("SELECT scope FROM memory_automatic ORDER BY scope")]

    def proposed_through(self, run: str) -> int:
        return max((seq for (seq,) in self.query("SELECT seq FROM memory_marks WHERE run = ?", run)), default=0)

    def stamp(self) -> object:
        """Differs after any change."""
        items, uses = "SELECT total(version) FROM memories", "SELECT count(*) FROM memory_uses"
        return self.query(f"SELECT ({items}), ({uses})"), self.automatic()


def _within(scopes: Sequence[str], statuses: Sequence[Status]) -> tuple[str, list[str]]:
    given = {column: values for column, values in (("scope", scopes), ("status", statuses)) if values}
    return " AND ".join(f"{column} {_AMONG}" for column in given) or "1", [json.dumps(v) for v in given.values()]

"""Reads a run's log while its worker writes. Every read is by key, so its cost does not grow with the log."""

import sqlite3
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.core.events import Record
from workbench.core.fold import fold_all
from workbench.core.state import State
from workbench.store.database import LOG_STEPS, RESTORE, Damaged, StoreError, explain, format_of, latest
from workbench.store.log.checkpoints import Loader
from workbench.store.log.codec import decode_event, known_type
from workbench.store.log.refolding import Progress, Refolds

_PAGE = 500
_NEAR = 32  # events; folding more costs more than reading a checkpoint
_FAR = 1024  # events; no log that has checkpoints of this layout has such a gap
_COLUMNS = "seq, at, round, kind, version, author, command, more, body"
_LAST = 2**62
# No version appends to a log that holds an event which it does not know, so the last of a kind is the newest.
_LAST_OF_EACH_KIND = """WITH RECURSIVE kinds(name) AS (
    SELECT min(kind) FROM events
    UNION ALL SELECT (SELECT min(kind) FROM events WHERE kind > name) FROM kinds WHERE name IS NOT NULL
) SELECT kind, version FROM kinds JOIN events ON seq = (SELECT max(seq) FROM events WHERE kind = name)"""


class LogReader:
    """May be shared between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._checkpoints = Loader()
        self._latest: State | None = None  # several panels ask for the one at the cursor
        self.refolding: Progress | None = None  # hears of a long fold, such as the first after an upgrade
        try:
            # Read-only, so that it never checkpoints: SQLite before 3.51.3 can corrupt a WAL file that way.
            self._connection = sqlite3.connect(
                f"{path.as_uri()}?mode=ro", uri=True, check_same_thread=False, timeout=30
            )
        except sqlite3.Error as error:
            if _is_missing(path):
                raise Damaged(f"The log {path} is missing. {RESTORE}") from error
            raise explain(error, path) from error
        try:
            self._admit()
        except (sqlite3.Error, StoreError) as error:
            self.close()
            raise error if isinstance(error, StoreError) else explain(error, path) from None

    def _admit(self) -> None:
        """Before anything is read, since a checkpoint would hide a newer event from the fold."""
        if not (version := format_of(self._connection, self.path, LOG_STEPS)):
            raise Damaged(f"The log {self.path} is empty. {RESTORE}")
        if version < latest(LOG_STEPS):
            from workbench.store.upgrading import upgrade_log

            upgrade_log(self.path)
        for kind, version in self.query(_LAST_OF_EACH_KIND):
            with suppress(Damaged):  # that spoils only its own row
                known_type(kind, version)

    def require_known(self) -> None:
        """Raises Newer if any event at all is. Unlike every other read, it goes through the whole log."""
        for kind, version in self.query("SELECT DISTINCT kind, version FROM events"):
            with suppress(Damaged):
                known_type(kind, version)

    def require_whole(self) -> None:
        """Raises Damaged if events are missing, and Newer as `require_known` does."""
        self.require_known()
        [(count, last)] = self.query("SELECT count(*), max(seq) FROM events")
        if count != last:
            raise Damaged(f"The log {self.path} is damaged: events are missing. {RESTORE}")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def last_seq(self) -> int:
        return self.query("SELECT max(seq) FROM events")[0][0] or 0

    def after(self, seq: int, limit: int = _PAGE, *, kinds: Collection[str] = (), through: int = _LAST) -> list[Record]:
        """The first `limit` events after `seq`, of any kind or of these."""
        return self._records("seq > ? AND seq <= ?", (seq, through), kinds, "ASC", limit)

    def before(self, seq: int, limit: int = _PAGE, *, kinds: Collection[str] = ()) -> list[Record]:
        """The last `limit` events before `seq`, oldest first."""
        return self._records("seq < ?", (seq,), kinds, "DESC", limit)[::-1]

    def records(self, after: int = 0, *, kinds: Collection[str] = (), through: int = _LAST) -> Iterator[Record]:
        while page := self.after(after, kinds=kinds, through=through):
            if not kinds and page[-1].seq != max(after, 0) + len(page):
                raise Damaged(f"The log {self.path} is damaged: events are missing before {page[-1].seq}. {RESTORE}")
            yield from page
            after = page[-1].seq

    def one_by_one(self) -> Iterator[Record]:
        """All events. Where one is missing or damaged, it raises only after all those before it."""
        seq = 0
        try:
            for record in self.records():
                yield record
                seq = record.seq
        except StoreError:
            while seq < self.last_seq():
                if not (found := self.after(seq, 1, through=seq + 1)):
                    raise Damaged(f"Event {seq + 1} is missing.") from None
                yield found[0]
                seq += 1

    def state(self, at: int = _LAST, known: State | None = None) -> State:
        """The state after event `at`. `known` is an earlier state to go on from, if that is quicker."""
        at = min(at, self.last_seq())
        if (found := self._latest) is None or found.seq != at:
            found = self._latest = self._fold(at, known)
        return found

    def _fold(self, at: int, known: State | None) -> State:
        start = known if known and known.seq <= at else None
        if start is None or at - start.seq > _NEAR:
            start = self._checkpoint(at, start.seq if start else 0) or start
        done = start.seq if start else 0
        try:
            if at - done > _FAR:
                return Refolds(self.path, self._checkpoints).fold(
                    self.records(done, through=at), start, at, self.refolding
                )
            return fold_all(self.records(done, through=at), start)
        except (ValueError, LookupError, StopIteration, AssertionError, TypeError, AttributeError) as error:
            raise Damaged(f"The log {self.path} is damaged: {error!r}. {RESTORE}") from error

    def _checkpoint(self, at: int, after: int) -> State | None:
        return self._checkpoints.load(self.query, at, after) or Refolds(self.path, self._checkpoints).load(at, after)

    def _records(
        self, where: str, values: tuple[int, ...], kinds: Collection[str], order: str, limit: int
    ) -> list[Record]:
        if kinds:
            # Walking by seq finds common kinds at once; only a few rare ones are worth their index.
            column = "kind" if len(kinds) <= 3 else "+kind"
            where += f" AND {column} IN ({', '.join('?' * len(kinds))})"
        rows = self.query(
            f"SELECT {_COLUMNS} FROM events WHERE {where} ORDER BY seq {order} LIMIT ?", *values, *kinds, limit
        )
        if bad := next((row for row in rows if not isinstance(row[1], float) or not isinstance(row[2], int)), None):
            raise Damaged(f"The log {self.path} is damaged: event {bad[0]} has no time or round. {RESTORE}")
        return [
            Record(seq, at, number, decode_event(kind, version, body), author, command, bool(more))
            for seq, at, number, kind, version, author, command, more, body in rows
        ]

    def query(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.Error as error:
                raise explain(error, self.path) from error


def _is_missing(path: Path) -> bool:
    try:
        path.lstat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False

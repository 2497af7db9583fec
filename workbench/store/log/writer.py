"""Appends to a run's log. Only the holder of the run's lock may have one of these."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sqlalchemy import StaticPool, create_engine, insert
from sqlalchemy.exc import DBAPIError

from workbench.core.events import Record
from workbench.core.state import State
from workbench.store import tables
from workbench.store.database import LOG_STEPS, explain, is_disk_full, make_private, set_up
from workbench.store.log.checkpoints import PARTS, Saver
from workbench.store.log.codec import encode_event
from workbench.store.log.projections import WORDS, project
from workbench.store.log.seal import seal

CHECKPOINT_EVERY = 64  # a jump in time folds up to this many events
_RESERVE_BYTES = 2**20


class LogWriter:
    def __init__(self, path: Path, *, durable: bool = True) -> None:
        self._path = path
        self._reserve = path.with_name("reserve")
        self._has_reserve = False
        self._last_event_at: float | None = None
        self.release_reserve()  # a killed worker's; on a full disk, opening the log needs the room
        try:
            raw = sqlite3.connect(path, isolation_level=None, timeout=30)
            set_up(raw, path, LOG_STEPS, lambda: [*tables.definitions(tables.LOG_TABLES), WORDS])
            make_private(path)
            raw.execute(PARTS)
            raw.execute("PRAGMA journal_mode = WAL")
            # An intent must outlast a power cut, or its effect could repeat. Only a simulation is never resumed.
            raw.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        except sqlite3.Error as error:
            raise explain(error, path) from error
        raw.isolation_level = "IMMEDIATE"
        self._raw = raw
        self._engine = create_engine("sqlite://", creator=lambda: raw, poolclass=StaticPool)
        self._connection = self._engine.connect()
        self._events, self._checkpoints = insert(tables.table("events")), Saver()

    def append(self, records: Sequence[Record], state: State) -> None:
        """All or nothing. `state` is the fold up to the last of them."""
        try:
            try:
                self._write(records, state)
            except (DBAPIError, sqlite3.Error) as error:
                if not is_disk_full(_cause(error)) or not self.release_reserve():
                    raise
                self._write(records, state)
        except (DBAPIError, sqlite3.Error) as error:
            raise explain(_cause(error), self._path) from error
        self._last_event_at = state.at

    def trouble(self) -> str | None:
        """Holds a little of the disk back, so that a full disk still has room for the last result and its cause."""
        if not self._has_reserve:
            try:
                self._reserve.touch(mode=0o600)
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))  # zeros may be compressed away
            except OSError as error:
                self._reserve.unlink(missing_ok=True)
                return (
                    f"The disk that holds {self._path.parent} is full ({error.strerror}). Free some space, and resume."
                )
            self._has_reserve = True
        return None

    def release_reserve(self) -> bool:
        had, self._has_reserve = self._has_reserve, False
        self._reserve.unlink(missing_ok=True)
        return had

    def close(self) -> None:
        self.release_reserve()
        # While a reader has the log open, SQLite would leave megabytes of WAL, which no reader ever clears.
        with suppress(sqlite3.Error):
            self._raw.execute("PRAGMA busy_timeout = 200")
            self._raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self._connection.close()
        self._engine.dispose()
        if self._last_event_at is not None:
            seal(self._path, self._last_event_at)

    def _write(self, records: Sequence[Record], state: State) -> None:
        rows = [
            {
                "seq": record.seq,
                "at": record.at,
                "round": record.round,
                "kind": record.event.kind,
                "version": record.event.version,
                "author": record.author,
                "command": record.command,
                "more": record.more,
                "body": encode_event(record.event),
            }
            for record in records
        ]
        with self._connection.begin():
            self._connection.execute(self._events, rows)
            project(self._raw, records)
            if state.seq // CHECKPOINT_EVERY > (records[0].seq - 1) // CHECKPOINT_EVERY:
                self._checkpoints.save(self._raw, state)


def _cause(error: DBAPIError | sqlite3.Error) -> BaseException:
    return (error.orig or error) if isinstance(error, DBAPIError) else error

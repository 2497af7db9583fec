"""The control database: the index of runs, the people's commands, and who holds which folder."""

import json
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from workbench.store import doorbell, triggers, wakes
from workbench.store.database import CONTROL_STEPS, StoreError, explain, is_damage, is_disk_full, set_up
from workbench.store.home import Home
from workbench.store.locks import owner
from workbench.store.polling import Polling

if TYPE_CHECKING:
    from workbench.core.agenda import Source
    from workbench.core.summary import Summary

T = TypeVar("T")


@dataclass(frozen=True)
class Indexed:
    id: str
    going: bool
    last_seq: int
    summary: str  # JSON; the service never parses it, and so stays small
    fault: str | None


@dataclass(frozen=True)
class Receipt:
    rejection: str | None


class _Replaced(StoreError):
    pass


def _definitions() -> list[str]:
    from workbench.store import tables

    return [*tables.definitions(tables.CONTROL_TABLES + tables.MEMORY_TABLES), tables.MEMORY_TEXT]


class Control:
    """Many processes write here, so it keeps a rollback journal. It is safe across threads."""

    def __init__(self, home: Home, make_room: Callable[[], bool] = bool) -> None:
        """`make_room` is called when the disk is full, and says whether it freed anything."""
        self._home, self._make_room = home, make_room
        self._polling = Polling(home.control)

    def index(self, summary: "Summary", only_if: Callable[[sqlite3.Connection], bool] = bool) -> None:
        """The run's triggers follow in the same transaction, and so do the events for those who await its end."""
        # A run that waits for a person, or for its cap on wakes, can only log an event.
        held = summary.status == "waiting" or (summary.status == "sleeping" and summary.unanswered)
        events = "later" if held else "now" if summary.status in ("running", "sleeping") else "never"
        row = summary.id, summary.created_at, summary.going, summary.alarm, events, summary.last_seq

        def write(connection: sqlite3.Connection) -> None:
            if not only_if(connection):
                return
            connection.execute(
                "INSERT INTO runs (id, created_at, going, alarm, events, last_seq, summary) "
                "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET going = excluded.going, "
                "alarm = excluded.alarm, events = excluded.events, last_seq = excluded.last_seq, "
                "summary = excluded.summary",
                (*row, summary.model_dump_json()),
            )
            triggers.follow(connection, summary, ended=events == "never")

        self.write(write)

    def alarms(self, now: float, most: int = -1) -> list[tuple[str, float]]:
        """The runs whose alarm is due, and the next after them; soonest first. Sleepers cost it nothing."""
        query = "SELECT id, alarm FROM runs WHERE alarm {} ? AND fault IS NULL ORDER BY alarm LIMIT ?"
        return [*self._execute(query.format("<="), now, most), *self._execute(query.format(">"), now, 1)]

    def sleepers(self) -> tuple[int, float | None]:
        """How many runs have an alarm, and the first."""
        [(count, first)] = self.read("SELECT count(*), min(alarm) FROM runs WHERE alarm IS NOT NULL") or [(0, None)]
        return count, first

    def has_triggers(self) -> bool:
        return bool(self.read(f"SELECT 1 FROM triggers WHERE {triggers.LIVE} LIMIT 1"))

    def runs(self, *, going_only: bool = False) -> list[Indexed]:
        """Newest first."""
        return self._indexed("WHERE going" if going_only else "")

    def ids(self, start: str) -> list[str]:
        """Of the runs whose id starts with these letters and digits."""
        return [run for (run,) in self.read("SELECT id FROM runs WHERE id GLOB ? ORDER BY id", f"{start[:100]}*")]

    def require_usable(self) -> None:
        """Raises for a newer version's database, before anything else in its home is touched."""
        self.read("SELECT 1")

    def run(self, run: str) -> Indexed | None:
        return next(iter(self._indexed("WHERE id = ?", run)), None)

    def set_fault(self, run: str, fault: str | None) -> None:
        self._execute("UPDATE runs SET fault = ? WHERE id = ? AND fault IS NOT ?", fault, run, fault)

    def forget(self, run: str) -> None:
        with self.transaction() as connection:
            connection.execute("DELETE FROM runs WHERE id = ?", (run,))
            for name in ("commands", "triggers", "claims", "transfers"):
                connection.execute(f"DELETE FROM {name} WHERE run = ?", (run,))
            triggers.tell_of_end(connection, run)

    def send(self, run: str, body: str) -> str:
        """Raises `wakes.Full` for a wake event that finds no room."""
        command, fields = uuid.uuid4().hex, json.loads(body)
        if fields.get("verb") == "wake" and fields.get("text") is not None:
            self.write(lambda connection: wakes.add(connection, command, run, body))
            return command
        self._execute("INSERT INTO commands (id, run, body, settled) VALUES (?, ?, ?, 0)", command, run, body)
        return command

    def wake(self, run: str, text: str, source: "Source", key: str | None = None) -> bool:
        """Queues an event from outside, as `wakes.queue` does, and returns once it is on the disk."""
        return self.write(lambda connection: wakes.queue(connection, run, text, source, key))

    def pending_events(self) -> int:
        return len(self.read("SELECT 1 FROM commands WHERE settled = 0 AND not_before IS NOT NULL"))

    def next_command(self, run: str) -> tuple[str, str] | None:
        """The id and the body of the oldest one that is not settled. Only one thread may ask."""
        query = "SELECT id, body FROM commands WHERE settled = 0 AND run = ? ORDER BY number LIMIT 1"
        rows = self._polling.rows(query, run)
        if rows is None:
            rows = self._execute(query, run)
            self._polling.connect()
        return rows[0] if rows else None

    def commanded_runs(self, only: str | None = None) -> list[str]:
        """Those that need a worker now. An event from outside resumes no run that was interrupted at work."""
        asked = "not_before IS NULL OR json_extract(body, '$.source') = 'message'"
        due = "not_before NOT BETWEEN ? AND ?"  # a time too far ahead means that the clock was set back
        resting = "NOT (SELECT going FROM runs WHERE runs.id = run)"
        where = f"settled = 0 AND run = coalesce(?, run) AND ({asked} OR {due} AND {resting})"
        query, now = f"SELECT run FROM commands WHERE {where} GROUP BY run ORDER BY min(number)", time.time()
        return [run for (run,) in self.read(query, only, now, now + 2 * wakes.GATHER_SECONDS)]

    def is_told_to_halt(self, run: str) -> bool:
        verbs = "json_extract(body, '$.verb') IN ('pause', 'stop')"
        return bool(self._execute(f"SELECT 1 FROM commands WHERE settled = 0 AND run = ? AND {verbs}", run))

    def settle(self, command: str, rejection: str | None) -> None:
        """The body goes: what was applied is in the log, with any key in it hidden."""

        def write(connection: sqlite3.Connection) -> None:
            now, change = time.time(), "settled = 1, body = '', rejection = ?, settled_at = ?"
            connection.execute("DELETE FROM commands WHERE settled_at < ?", (now - wakes.REMEMBERED_SECONDS,))
            connection.execute(f"UPDATE commands SET {change} WHERE id = ?", (rejection, now, command))

        self.write(write)

    def receipt(self, command: str) -> Receipt | None:
        rows = self._execute("SELECT rejection FROM commands WHERE id = ? AND settled", command)
        return Receipt(rows[0][0]) if rows else None

    def claim(self, run: str, folder: str) -> str | None:
        """Queues the run for the folder. Returns the first run ahead of it there, above or below, if any."""
        self._execute("INSERT OR IGNORE INTO claims (run, folder) VALUES (?, ?)", run, folder)
        ahead = "number < (SELECT number FROM claims WHERE run = ?)"
        query = f"SELECT run, folder FROM claims WHERE {ahead} ORDER BY number"
        for other, held in self._execute(query, run):
            overlaps = Path(held).is_relative_to(folder) or Path(folder).is_relative_to(held)
            if overlaps and self._keeps_its_claim(other):
                return str(other)
        return None

    def release(self, run: str) -> None:
        self._execute("DELETE FROM claims WHERE run = ?", run)

    def read(self, query: str, *values: object) -> list[Any]:
        """Makes no database where there is none."""
        return self._execute(query, *values) if self._home.control.exists() else []

    def write(self, change: Callable[[sqlite3.Connection], T]) -> T:
        """In one transaction."""
        try:
            with self.transaction() as connection:
                return change(connection)
        except StoreError as error:
            if not self._may_retry(error):
                raise
        return self.write(change)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """No other process writes between its reads and its writes."""
        with self._open() as connection, connection:
            connection.execute("PRAGMA synchronous = EXTRA")  # or a power cut can undo a commit that was confirmed
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _keeps_its_claim(self, run: str) -> bool:
        """A claim outlasts a crash only while the service is starting the worker again."""
        lock = self._home.worker_lock(run)
        if owner(lock) or doorbell.ask(self._home.service_socket, {"run": run}).get("restarting"):
            return True
        with self.transaction() as connection:
            # A new worker takes its lock and then claims. So it is seen here, or it finds its old claim gone.
            if owner(lock):
                return True
            connection.execute("DELETE FROM claims WHERE run = ?", (run,))
        return False

    def _indexed(self, where: str, *values: str) -> list[Indexed]:
        if not self._home.control.exists():
            return []
        query = f"SELECT id, going, last_seq, CAST(summary AS TEXT), fault FROM runs {where} ORDER BY created_at DESC"
        return [Indexed(run, bool(going), *rest) for run, going, *rest in self._execute(query, *values)]

    def _execute(self, query: str, *values: object) -> list[Any]:
        try:
            with self._open() as connection:
                return connection.execute(query, values).fetchall()
        except StoreError as error:
            if not self._may_retry(error):
                raise
        return self._execute(query, *values)

    def _may_retry(self, error: StoreError) -> bool:
        return isinstance(error, _Replaced) or (is_disk_full(error.__cause__) and self._make_room())

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        path = self._home.control
        file = _identity(path)
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")  # one bad row must hide no other
                connection.execute("PRAGMA secure_delete = ON")
                set_up(connection, path, CONTROL_STEPS, _definitions)
                yield connection
        except sqlite3.Error as error:
            if is_damage(error):
                from workbench.store.salvaging import salvage

                with suppress(OSError, sqlite3.Error):
                    salvage(self._home, _definitions)
                if _identity(path) != file:
                    raise _Replaced(f"{path} was damaged, and has been rebuilt. Try again.") from error
            raise explain(error, path) from error


def _identity(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None

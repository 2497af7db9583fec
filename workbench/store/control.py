"""The control database: the index of runs, the people's commands, and who holds which folder."""

import sqlite3
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.store import doorbell
from workbench.store.database import StoreError, explain, is_disk_full, set_up
from workbench.store.home import Home
from workbench.store.locks import owner

if TYPE_CHECKING:
    from workbench.core.summary import Summary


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


def _definitions() -> list[str]:
    from workbench.store import tables

    return tables.definitions(tables.CONTROL_TABLES)


class Control:
    """Many processes write here, so it keeps a rollback journal. Each call has its own connection."""

    def __init__(self, home: Home, make_room: Callable[[], bool] = bool) -> None:
        """`make_room` is called when the disk is full, and says whether it freed anything."""
        self._home, self._make_room = home, make_room

    def index(self, summary: "Summary") -> None:
        self._execute(
            "INSERT INTO runs (id, created_at, going, alarm, last_seq, summary) VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET going = excluded.going, alarm = excluded.alarm, "
            "last_seq = excluded.last_seq, summary = excluded.summary",
            *(
                summary.id,
                summary.created_at,
                summary.going,
                summary.alarm,
                summary.last_seq,
                summary.model_dump_json(),
            ),
        )

    def alarms(self, now: float) -> list[tuple[str, float]]:
        """The runs whose alarm is due, and the next after them; soonest first. Sleepers cost it nothing."""
        query = "SELECT id, alarm FROM runs WHERE alarm {} ? AND fault IS NULL ORDER BY alarm LIMIT ?"
        return [*self._execute(query.format("<="), now, -1), *self._execute(query.format(">"), now, 1)]

    def runs(self, *, going_only: bool = False) -> list[Indexed]:
        """Newest first."""
        return self._indexed("WHERE going" if going_only else "")

    def run(self, run: str) -> Indexed | None:
        return next(iter(self._indexed("WHERE id = ?", run)), None)

    def set_fault(self, run: str, fault: str | None) -> None:
        self._execute("UPDATE runs SET fault = ? WHERE id = ? AND fault IS NOT ?", fault, run, fault)

    def forget(self, run: str) -> None:
        with self.transaction() as connection:
            connection.execute("DELETE FROM runs WHERE id = ?", (run,))
            for name in ("commands", "claims", "transfers"):
                connection.execute(f"DELETE FROM {name} WHERE run = ?", (run,))

    def send(self, run: str, body: str) -> str:
        command = uuid.uuid4().hex
        self._execute("INSERT INTO commands (id, run, body, settled) VALUES (?, ?, ?, 0)", command, run, body)
        return command

    def next_command(self, run: str) -> tuple[str, str] | None:
        """The id and the body of the oldest one that is not settled."""
        rows = self._execute("SELECT id, body FROM commands WHERE settled = 0 AND run = ? ORDER BY number LIMIT 1", run)
        return rows[0] if rows else None

    def commanded_runs(self) -> list[str]:
        query = "SELECT run FROM commands WHERE settled = 0 GROUP BY run ORDER BY min(number)"
        return [run for (run,) in self._execute(query)]

    def is_told_to_halt(self, run: str) -> bool:
        verbs = "json_extract(body, '$.verb') IN ('pause', 'stop')"
        return bool(self._execute(f"SELECT 1 FROM commands WHERE settled = 0 AND run = ? AND {verbs}", run))

    def settle(self, command: str, rejection: str | None) -> None:
        """The body goes: what was applied is in the log, with any key in it hidden."""
        self._execute("UPDATE commands SET settled = 1, body = '', rejection = ? WHERE id = ?", rejection, command)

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

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """No other process writes between its reads and its writes."""
        with self._open() as connection, connection:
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
        query = f"SELECT id, going, last_seq, summary, fault FROM runs {where} ORDER BY created_at DESC"
        return [Indexed(run, bool(going), *rest) for run, going, *rest in self._execute(query, *values)]

    def _execute(self, query: str, *values: object) -> list[Any]:
        try:
            with self._open() as connection:
                return connection.execute(query, values).fetchall()
        except StoreError as error:
            if not is_disk_full(error.__cause__) or not self._make_room():
                raise
        return self._execute(query, *values)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        path = self._home.control
        try:
            with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as connection:
                connection.execute("PRAGMA secure_delete = ON")
                set_up(connection, path, _definitions)
                yield connection
        except sqlite3.Error as error:
            raise explain(error, path) from error

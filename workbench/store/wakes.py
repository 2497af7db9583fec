"""Wake events in the queue of commands. These functions work inside the caller's transaction."""

import hashlib
import json
import sqlite3
import time
import uuid
from typing import TYPE_CHECKING

from workbench.core.errors import BadInput

if TYPE_CHECKING:
    from workbench.core.agenda import Source

MOST_PENDING = 200  # for one run
GATHER_SECONDS = 60.0  # events that a run can only log wait so long, to share one worker
REMEMBERED_SECONDS = 7 * 86400.0  # a settled command's receipt, and so an event's key


class NoSuchRun(BadInput):
    pass


class Ended(BadInput):
    pass


class Full(BadInput):
    """The sender keeps its event, and tries again."""


def queue(
    connection: sqlite3.Connection,
    run: str,
    text: str,
    source: "Source",
    key: str | None = None,
    *,
    bounded: bool = True,
) -> bool:
    """False if the run has lately had an event with this key from this source."""
    mark = "" if key is None else hashlib.sha256(json.dumps([run, source, key]).encode()).hexdigest()
    command = mark + uuid.uuid4().hex  # new each time, or a key that came round again would pass for a crash's replay
    seen = "SELECT 1 FROM commands WHERE id > ? AND id < ? AND rejection IS NULL AND (NOT settled OR settled_at >= ?)"
    if mark and connection.execute(seen, (mark, f"{mark}g", time.time() - REMEMBERED_SECONDS)).fetchone():
        return False
    found = connection.execute("SELECT events FROM runs WHERE id = ?", (run,)).fetchone()
    if not found:
        raise NoSuchRun(f"There is no run {run!r}.")
    if found[0] == "never":
        raise Ended(f"Run {run} has ended.")
    # A file's name may hold bytes that are no text.
    body = json.dumps({"verb": "wake", "text": text.encode(errors="replace").decode(), "source": source})
    add(connection, command, run, body, patient=found[0] == "later", bounded=bounded)
    return True


def add(
    connection: sqlite3.Connection, command: str, run: str, body: str, *, patient: bool = False, bounded: bool = True
) -> None:
    query = "SELECT count(*) FROM commands WHERE settled = 0 AND run = ? AND not_before IS NOT NULL"
    pending = connection.execute(query, (run,)).fetchone()[0]
    if bounded and pending >= MOST_PENDING:
        raise Full(f"Run {run} has {pending} events that it has not taken in yet. Try again later.")
    not_before = time.time() + GATHER_SECONDS if patient and pending < MOST_PENDING // 2 else 0
    connection.execute(
        "INSERT OR REPLACE INTO commands (id, run, body, settled, not_before) VALUES (?, ?, ?, 0, ?)",
        (command, run, body, not_before),
    )

"""The runs' triggers in the control database. These functions work inside the caller's transaction."""

import json
import sqlite3
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from workbench.core.text import excerpt, one_line
from workbench.store import wakes

if TYPE_CHECKING:
    from workbench.core.summary import Summary

PLUGIN = "plugin:"  # begins a watch that names a plugin's wake source, and no path
LIVE = "(kind != 'run' OR seen IS NULL)"


def follow(connection: sqlite3.Connection, summary: "Summary", *, ended: bool) -> None:
    """Brings the table into line with a run that has just been indexed."""
    run, given = summary.id, summary.triggers
    awaited = {("run", other) for other in given.after_runs}
    wanted = awaited | {("plugin" if path.startswith(PLUGIN) else "files", path) for path in given.watch}
    rows = connection.execute(f"SELECT kind, target, {LIVE} FROM triggers WHERE run = ?", (run,)).fetchall()
    if ended:  # an end that it has heard of is not told again after a follow-up
        wanted = awaited & {(kind, target) for kind, target, live in rows if not live}
    known = {(kind, target) for kind, target, _ in rows}
    for kind, target in known - wanted:
        connection.execute("DELETE FROM triggers WHERE run = ? AND kind = ? AND target = ?", (run, kind, target))
    for kind, target in sorted(wanted - known):
        row = run, kind, target, time.time()
        connection.execute("INSERT INTO triggers (run, kind, target, since) VALUES (?, ?, ?, ?)", row)
        if kind == "run":
            tell_of_end(connection, target)
    if ended:
        tell_of_end(connection, run)


def tell_of_end(connection: sqlite3.Connection, other: str) -> None:
    """If that run has ended or is gone, each run that awaits it gets one event."""
    found = connection.execute("SELECT events, summary FROM runs WHERE id = ?", (other,)).fetchone()
    if found and found[0] != "never":
        return
    text = f"Run {other} was deleted."
    if found:
        text = f"Run {other} has ended."
        with suppress(ValueError, LookupError, TypeError):  # a damaged row must not hold up those who wait
            summary = json.loads(found[1])
            text = f"Run {other} ({one_line(summary['title'], 120)}) has ended: {summary['status']}."
            text += f"\n{excerpt(summary['answer'], 3000)}" if summary.get("answer") else ""
    query = "SELECT number, run FROM triggers WHERE kind = 'run' AND target = ? AND seen IS NULL"
    for number, run in connection.execute(query, (other,)).fetchall():
        wakes.queue(connection, run, text, "run", bounded=False)  # a run awaits few, and nobody could try again
        connection.execute("UPDATE triggers SET seen = x'01' WHERE number = ?", (number,))

"""Compares a run's watched files with how they were last seen, and words the difference as one event."""

import json
import sqlite3
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

from workbench.core.text import count
from workbench.service.own_writes import OwnWrites
from workbench.service.scanning import MOST_ENTRIES, Scan, Stamps
from workbench.store import wakes
from workbench.store.control import Control
from workbench.store.home import Home

_MOST_NAMED = 50


@dataclass
class Finding:
    run: str
    watches: int
    cut_short: str | None = None  # a problem, in words
    changes: dict[str, str] = field(default_factory=dict)  # by path, without the run's own
    seen: list[tuple[float, bytes, int]] = field(default_factory=list)

    def store(self, connection: sqlite3.Connection) -> None:
        """If the event finds no room, what was last seen stays, and so a later event has these changes too."""
        if self.changes:
            lines = [f"{how}: {path[:1000]}" for path, how in sorted(self.changes.items())[:_MOST_NAMED]]
            more = [f"and {len(self.changes) - len(lines):,} more"] if len(self.changes) > len(lines) else []
            text = "\n".join([f"{count(len(self.changes), 'watched file')} changed.", *lines, *more])
            wakes.queue(connection, self.run, text, "files")
        connection.executemany("UPDATE triggers SET since = ?, seen = ? WHERE number = ?", self.seen)


def examine(home: Home, run: str, listen: Callable[[str, str], None]) -> Finding | None:
    """None while the run works: only once it rests does its log tell its own writes from others'."""
    control, now = Control(home), time.time()
    query = "SELECT number, target, since, seen, going FROM triggers JOIN runs ON id = run "
    rows = control.read(query + "WHERE run = ? AND +kind = 'files'", run)
    if any(going for *_, going in rows):
        return None
    finding = Finding(run, len(rows))
    for number, pattern, since, seen, _ in rows:
        scan = Scan(pattern, str(home.root), listen)
        if scan.cut_short:
            finding.cut_short = f"Run {run} watches only the first {MOST_ENTRIES:,} entries of {pattern}."
        new: Stamps = scan.stamps
        # At the first look, a file's age tells whether it has changed since the watch was set.
        old = json.loads(zlib.decompress(seen)) if seen else {p: s for p, s in new.items() if s[0] <= since * 1e9}
        if old != new:
            if not (entry := control.run(run)) or entry.going:
                return None
            own = OwnWrites(home, run, json.loads(entry.summary), since)
            for path in (path for path in new if new[path] != old.get(path)):
                if not own.wrote(path, new[path][0] / 1e9):
                    finding.changes[path] = "added" if seen and path not in old else "changed"
            if not scan.cut_short:
                finding.changes |= {path: "removed" for path in old.keys() - new.keys() if not own.removed(path)}
        if old != new or not seen:
            finding.seen.append((now, zlib.compress(json.dumps(new).encode()), number))
    return finding

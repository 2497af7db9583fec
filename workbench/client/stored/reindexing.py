"""Writes a run's row in the index again, from its log."""

import sqlite3
import time
from collections import Counter
from contextlib import closing
from datetime import datetime

from workbench.core import events as e
from workbench.core.summary import Summary
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.log.reader import LogReader

_RECENT_SECONDS = 2 * 86400  # the spend of earlier days limits nothing


def reindex(home: Home, control: Control, summary: Summary, indexed_seq: int | None) -> None:
    """`indexed_seq` is what the row held before the log was read. If that has changed, a worker knows better."""
    spend = _spend(home, summary) if indexed_seq is None else []

    def still_needed(connection: sqlite3.Connection) -> bool:
        row = connection.execute("SELECT CAST(last_seq AS INTEGER) FROM runs WHERE id = ?", (summary.id,)).fetchone()
        if (row[0] if row else None) != indexed_seq or not home.log(summary.id).exists():
            return False
        if spend and not connection.execute("SELECT 1 FROM spend WHERE run = ?", (summary.id,)).fetchone():
            connection.executemany(
                "INSERT INTO spend (run, day, pool, nano_usd, settled) VALUES (?, ?, ?, ?, 1)", spend
            )
        return True

    control.index(summary.model_copy(update={"trouble": None, "trouble_detail": ""}), still_needed)


def _spend(home: Home, summary: Summary) -> list[tuple[str, str, str | None, int]]:
    """Rows for the ledger. Without them, a lost index would renew the day's cap, and a shared one."""
    if summary.imported_from or summary.trouble or not summary.usage.usd:
        return []
    if summary.ended and time.time() - summary.updated_at > _RECENT_SECONDS and not (summary.contest or summary.trial):
        return []
    kinds, days = [kind for kind, each in e.event_types().items() if issubclass(each, e.Billed)], Counter[str]()
    with closing(LogReader(home.log(summary.id))) as log:
        config = log.state().config
        for record in log.records(summary.forked_at or 0, kinds=kinds) if not config.simulated else ():
            assert isinstance(record.event, e.Billed)
            days[datetime.fromtimestamp(record.at).date().isoformat()] += record.event.nano_usd or 0
    return [(summary.id, day, config.pool.id if config.pool else None, spent) for day, spent in days.items()]

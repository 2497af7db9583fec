"""Brings a database of an earlier format up to date: a backup first, then all steps or none."""

import logging
import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from workbench.store.database import LOG_STEPS, Step, StoreError, explain, format_of, is_disk_full, latest
from workbench.store.locks import own, owner
from workbench.system import fs

BACKUPS = "*.format-*.backup"
_PATIENCE = 30.0  # seconds, for another process that may be upgrading the same log

log = logging.getLogger(__name__)


def upgrade(connection: sqlite3.Connection, path: Path, steps: Sequence[Step]) -> None:
    """The connection is in autocommit mode. Whoever comes second waits, and then finds nothing to do."""
    connection.execute("PRAGMA synchronous = EXTRA")
    connection.execute("BEGIN IMMEDIATE")  # so nobody writes between the backup and the steps
    try:
        with connection:
            if (old := format_of(connection, path, steps)) == latest(steps):
                return
            backup = path.with_name(f"{path.name}.format-{old}.backup")
            _back_up(path, backup)
            for step in steps[old - 1 :]:
                step(connection)
            connection.execute(f"PRAGMA user_version = {latest(steps)}")
    except StoreError:
        raise
    except Exception as error:  # a step meets old data of any shape
        why = "The disk is full. Free some space and try again." if is_disk_full(error) else f"The cause: {error}"
        raise StoreError(f"Cannot upgrade {path}, so it stays as it was. {why}") from error
    log.warning("Upgraded %s from format %d to %d. Its backup is %s.", path, old, latest(steps), backup)


def upgrade_log(path: Path) -> None:
    """For a reader. A log has one writer, so this needs the lock of the run's worker."""
    lock, deadline = path.with_name("worker.lock"), time.monotonic() + _PATIENCE
    try:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as connection:
            while format_of(connection, path, LOG_STEPS) < latest(LOG_STEPS):
                with own(lock, patience=0.1) as owned:
                    if owned or owner(lock) == os.getpid():
                        upgrade(connection, path, LOG_STEPS)
                    elif time.monotonic() > deadline:
                        raise StoreError(f"An earlier version still works on {path}. Run `workbench service stop`.")
    except (sqlite3.Error, OSError) as error:
        raise explain(error, path) from error


def _back_up(path: Path, backup: Path) -> None:
    """Through SQLite, since a copy of the file would lack what is still in the write-ahead log."""
    draft = backup.with_suffix(".part")
    try:
        draft.unlink(missing_ok=True)  # a crash left it
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30)) as source, closing(sqlite3.connect(draft)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            source.backup(target)
        fs.replace(draft, backup)
        fs.flush_all(path.parent, [str(backup)])
    finally:
        draft.unlink(missing_ok=True)

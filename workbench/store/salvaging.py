"""Replaces a damaged control database with one that holds whatever can still be read. The damaged file is kept."""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from workbench.store.database import CONTROL_STEPS, format_of, is_damage, latest, salvage_words, set_up
from workbench.store.home import Home
from workbench.store.locks import own
from workbench.store.log.searchable import spaced
from workbench.store.tables import CONTROL_TABLES, MEMORY_TABLES
from workbench.system import fs

log = logging.getLogger(__name__)


def salvage(home: Home, definitions: Callable[[], list[str]]) -> None:
    """Others that meet the damage meanwhile wait, and then find it sound."""
    path, fresh = home.control, home.control.with_suffix(".part")
    with own(path.with_suffix(".lock"), patience=60) as owned:
        if not owned or _is_sound(path):
            return
        kept = path.with_name(f"control.damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.db")
        for leftover in path.parent.glob(f"{fresh.name}*"):
            leftover.unlink()
        with closing(sqlite3.connect(fresh, isolation_level=None)) as new:
            set_up(new, fresh, CONTROL_STEPS, definitions)
            with new:
                new.execute("BEGIN")
                _copy_rows(path, new)
        with suppress(FileNotFoundError):  # it would be played into the new file
            os.rename(f"{path}-journal", f"{kept}-journal")
        path.chmod(0o600)
        try:
            os.link(path, kept)  # so that there is no moment in which another process would make an empty one
        except OSError:
            path.rename(kept)
        fs.replace(fresh, path)
    log.warning("%s", salvage_words(kept))


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            format_of(connection, path, CONTROL_STEPS)
            return bool(connection.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    except sqlite3.Error as error:
        if is_damage(error):
            return False
        raise


def _copy_rows(path: Path, new: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(path, timeout=30)) as old:
        try:
            old.execute("PRAGMA writable_schema = ON")  # with it, SQLite also reads a file that was cut short
            if format_of(old, path, CONTROL_STEPS) != latest(CONTROL_STEPS):
                return
        except sqlite3.Error:
            return
        for table in (*CONTROL_TABLES, *MEMORY_TABLES):
            rows = []
            with suppress(sqlite3.Error):
                for row in old.execute(f"SELECT * FROM {table} NOT INDEXED"):
                    rows.append(row)
            for row in rows:
                new.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    new.execute("DELETE FROM memories WHERE NOT json_valid(body) OR body NOT LIKE '{%'")
    for number, body in new.execute("SELECT id, body FROM memories").fetchall():
        words = "\n".join(str(json.loads(body).get(name) or "") for name in ("text", "name", "check", "body"))
        new.execute("INSERT INTO memory_text (rowid, text) VALUES (?, ?)", (number, spaced(words)))
    new.execute("DELETE FROM commands WHERE NOT settled AND NOT json_valid(body)")

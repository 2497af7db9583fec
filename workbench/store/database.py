"""What all databases share: a format version, and errors that a person can act on."""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.core.errors import WorkbenchError

# Step n takes a database from format n to the next, inside a transaction that it must not end. A step that was
# released never changes, and each new one needs a home in tests/golden.
Step = Callable[[sqlite3.Connection], object]
LOG_STEPS: list[Step] = []
CONTROL_STEPS: list[Step] = []
CACHE_STEPS: tuple[Step, ...] = ()  # a cache is never upgraded: one of another shape gets another name
RESTORE = "Restore it from a backup of the data folder, if you have one."


class StoreError(WorkbenchError):
    pass


class Newer(StoreError):
    """A later version wrote it. Nothing may change it."""


class Damaged(StoreError):
    """Trying again will not help."""


def latest(steps: Sequence[Step]) -> int:
    return len(steps) + 1


def format_of(connection: sqlite3.Connection, path: Path, steps: Sequence[Step]) -> int:
    """0 for a database that holds nothing yet. Raises Newer."""
    return admitted(connection.execute("PRAGMA user_version").fetchone()[0], path, steps)


def admitted(version: int, path: Path, steps: Sequence[Step]) -> int:
    if version > latest(steps):
        raise Newer(f"{path} was written by a newer Horizon Workbench (format {version}). Upgrade to open it.")
    return max(version, 0)


def set_up(
    connection: sqlite3.Connection, path: Path, steps: Sequence[Step], definitions: Callable[[], list[str]]
) -> None:
    """Creates or upgrades the tables once, however many processes try. The connection is in autocommit mode."""
    if (version := format_of(connection, path, steps)) == latest(steps):
        return
    make_private(path)
    if version:
        from workbench.store.upgrading import upgrade

        upgrade(connection, path, steps)
        return
    statements = definitions()
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if not format_of(connection, path, steps):
            for statement in statements:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {latest(steps)}")


def make_private(path: Path) -> None:
    """Before the first write, since SQLite gives its side files the database's mode."""
    with suppress(OSError):  # some file systems have no modes
        path.chmod(0o600)


def is_disk_full(error: BaseException | None) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_FSYNC")


def is_damage(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def explain(error: BaseException, path: Path) -> StoreError:
    if is_disk_full(error):
        return StoreError(f"The disk that holds {path} is full. Free some space and try again.")
    if is_damage(error):
        return Damaged(f"{path} is damaged: {error}. {RESTORE}")
    if "closed database" in str(error):
        return StoreError(f"This program has closed {path}. Open it again to use it.")
    if barred := _barred(path):
        return StoreError(f"You have no permission to use {barred}. Check its owner and its mode.")
    return StoreError(f"Cannot use {path}: {error}. Try again; `workbench doctor` checks the data folder.")


def _barred(path: Path) -> Path | None:
    """SQLite says only that it cannot open a database. Even to read one, it may have to write beside it."""
    needs = (path.parent, os.W_OK | os.X_OK), (path, os.R_OK | os.W_OK)
    return next((each for each, rights in needs if os.path.exists(each) and not os.access(each, rights)), None)


def salvage_words(kept: Path) -> str:
    return (
        f"The control database was damaged, and is kept as {kept}. The list of runs is rebuilt from their logs. "
        "The memory, and commands that were not yet applied, were carried over as far as they could be read."
    )

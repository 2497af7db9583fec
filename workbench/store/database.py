"""What both databases share: a format version, and errors that a person can act on."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from workbench.core.errors import WorkbenchError

FORMAT = 1
RESTORE = "Restore it from a backup of the data folder, if you have one."


class StoreError(WorkbenchError):
    pass


def is_set_up(connection: sqlite3.Connection, path: Path) -> bool:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise StoreError(f"{path} was written by a newer Horizon Workbench (format {version}). Upgrade to open it.")
    return version == FORMAT


def set_up(connection: sqlite3.Connection, path: Path, definitions: Callable[[], list[str]]) -> None:
    """Creates the tables once, however many processes try. The connection is in autocommit mode."""
    if is_set_up(connection, path):
        return
    statements = definitions()
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if not is_set_up(connection, path):
            for statement in statements:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT}")


def is_disk_full(error: BaseException | None) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return name in ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_FSYNC")


def explain(error: BaseException, path: Path) -> StoreError:
    if is_disk_full(error):
        return StoreError(f"The disk that holds {path} is full. Free some space and try again.")
    damaged = getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
    mend = RESTORE if damaged else "Try again; `workbench doctor` checks the data folder."
    return StoreError(f"Cannot use {path}: {error}. {mend}")

"""Searches what is on the disk, as for a key that must not be there, and changes it behind the product's back."""

import os
import sqlite3
from contextlib import closing

from workbench.store.log.bodies import unpack


def stored_bytes(file):
    """Of a log, also the events that are compressed in it."""
    try:
        data = file.read_bytes()
    except FileNotFoundError:
        if file.name.endswith(".db-journal"):  # it lasts for one commit of a process that still runs
            return b""
        raise
    if file.name != "log.db":
        return data
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as log:
        return data + "".join(unpack(body) for (body,) in log.execute("SELECT body FROM events")).encode()


def share_log(home, source, run, draft=False):
    """For a made-up row of the index. A `draft` is not listed before its row is there."""
    home.run(run).mkdir()
    if draft:
        home.draft_mark(run).touch()
    os.link(home.log(source), home.log(run))


def sql(path, statement, *values):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, values).fetchall()


def contents(folder):
    """Without SQLite's shared memory and empty side files, which any reader leaves."""
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.endswith("-shm"))
    return {path: data for path in files if (data := path.read_bytes())}

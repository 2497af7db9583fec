"""Searches what is on the disk, as for a key that must not be there."""

import sqlite3
from contextlib import closing

from workbench.store.bodies import unpack


def stored_bytes(file):
    """Of a log, also the events that are compressed in it."""
    data = file.read_bytes()
    if file.name != "log.db":
        return data
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as log:
        return data + "".join(unpack(body) for (body,) in log.execute("SELECT body FROM events")).encode()

"""A connection that stays open: a worker asks before every action, and a new one reads the whole schema first."""

import os
import sqlite3
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


class Polling:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._open: tuple[sqlite3.Connection, os.stat_result] | None = None
        self._close: Callable[[], object] = bool

    def connect(self) -> None:
        self._close()
        self._open = None
        with suppress(OSError, sqlite3.Error):
            file = os.stat(self._path)
            connection = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            self._open, self._close = (connection, file), weakref.finalize(self, connection.close)

    def rows(self, query: str, *values: object) -> list[Any] | None:
        """None: ask by a new connection. This one would go on reading a file that was deleted or replaced."""
        with suppress(OSError, sqlite3.Error):
            if self._open and os.path.samestat(self._open[1], os.stat(self._path)):
                return self._open[0].execute(query, values).fetchall()
        return None

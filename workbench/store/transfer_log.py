"""The rewinds and applied results that can be undone."""

import time
from dataclasses import dataclass

from workbench.store.control import Control


@dataclass(frozen=True)
class Transferred:
    number: int
    run: str
    kind: str
    folder: str
    before: str
    after: str
    at: float


class TransferLog:
    def __init__(self, control: Control) -> None:
        self._control = control

    def add(self, run: str, kind: str, folder: str, before: str, after: str) -> None:
        query = "INSERT INTO transfers (run, kind, folder, before, after, at, undone) VALUES (?, ?, ?, ?, ?, ?, 0)"
        with self._control.transaction() as connection:
            connection.execute(query, (run, kind, folder, before, after, time.time()))

    def mark_undone(self, number: int) -> None:
        with self._control.transaction() as connection:
            connection.execute("UPDATE transfers SET undone = 1 WHERE number = ?", (number,))

    def standing(self) -> list[Transferred]:
        """Newest first."""
        query = "SELECT number, run, kind, folder, before, after, at FROM transfers WHERE NOT undone ORDER BY 1 DESC"
        with self._control.transaction() as connection:
            return [Transferred(*row) for row in connection.execute(query)]

"""Checkpoints for a log whose own are of another layout, as they are after an upgrade.

Only its worker may write a log, so whichever reader first has to fold a long way keeps them in a file beside it.
That file has a rollback journal, since several may do so at once. It is never needed: trouble with it only costs time.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from workbench.core.events import Record
from workbench.core.fold import fold_all
from workbench.core.state import State
from workbench.store.database import CACHE_STEPS, Newer, format_of, is_damage, latest
from workbench.store.log.checkpoints import PARTS, Loader, Saver, state_layout

Progress = Callable[[int, int], None]  # events done, and in all; it may raise to cancel, and what is done stays
_TABLE = "CREATE TABLE IF NOT EXISTS checkpoints (seq INTEGER PRIMARY KEY, layout TEXT NOT NULL, state BLOB NOT NULL)"
_EVERY = 128  # events
_IN_A_COMMIT = 32  # checkpoints


class Refolds:
    def __init__(self, log: Path, loader: Loader) -> None:
        self._path, self._loader = log.with_name(f"checkpoints-{state_layout()}.db"), loader

    def load(self, at: int, after: int) -> State | None:
        if self._path.exists():
            with self._tolerating(), closing(self._connect()) as kept:
                return self._loader.load(lambda query, *values: kept.execute(query, values).fetchall(), at, after)
        return None

    def fold(self, records: Iterator[Record], state: State | None, last: int, progress: Progress | None) -> State:
        saver, states = Saver(), list[State]()
        while page := list(islice(records, _EVERY)):
            states.append(state := fold_all(page, state))
            if len(states) == _IN_A_COMMIT or state.seq >= last:
                self._keep(saver, states)
                states = []
                if progress:
                    progress(state.seq, last)
        return fold_all((), state)

    def _keep(self, saver: Saver, states: list[State]) -> None:
        with self._tolerating():
            if not self._path.exists():
                for outdated in self._path.parent.glob("checkpoints-*.db*"):
                    if not outdated.name.startswith(self._path.name):
                        outdated.unlink(missing_ok=True)
                self._path.touch(mode=0o600)
            with closing(self._connect()) as kept, kept:
                kept.execute("BEGIN IMMEDIATE")
                kept.execute(f"PRAGMA user_version = {latest(CACHE_STEPS)}")
                kept.execute(_TABLE)
                kept.execute(PARTS)
                for state in states:
                    saver.save(kept, state)

    def _connect(self) -> sqlite3.Connection:
        with ExitStack() as stack:
            kept = stack.enter_context(closing(sqlite3.connect(f"{self._path.as_uri()}?mode=rw", uri=True, timeout=5)))
            format_of(kept, self._path, CACHE_STEPS)
            stack.pop_all()
        return kept

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, Newer) as error:
            if is_damage(error):
                with suppress(OSError):
                    self._path.unlink()

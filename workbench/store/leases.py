"""Keeps a sweep away from objects that a live process uses and that no log names yet."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from workbench.system import fs, locking


class Leases:
    """A writer lists its objects in a file that it keeps locked, so the list ends when the writer does."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._thread = threading.local()
        self._mutex = threading.Lock()
        self._lines: set[str] = set()
        self._file: int | None = None

    def writing(self) -> AbstractContextManager[None]:
        """No sweep runs meanwhile. Writers do not wait for each other."""
        return self._locked("writing")

    def sweeping(self) -> AbstractContextManager[None]:
        """Nobody else writes or sweeps meanwhile. It cannot begin inside `writing`."""
        return self._locked("sweeping")

    def hold(self, ref: str, *, tree: bool = False) -> None:
        """Call it inside `writing`. Holding a tree holds all that is in it."""
        line = _line(ref, tree)
        with self._mutex:
            if line in self._lines:
                return
            if self._file is None:
                path = self._folder / f"{os.urandom(12).hex()}.lease"
                self._file = fs.open_file(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
                self._close = weakref.finalize(self, locking.close, self._file)
                locking.lock(self._file)
            data = line.encode()
            while data:
                data = data[os.write(self._file, data) :]
            self._lines.add(line)

    def holds(self, ref: str, *, tree: bool = False) -> bool:
        return _line(ref, tree) in self._lines

    def release(self) -> None:
        """Lets go of everything, as the end of the process does."""
        with self._mutex:
            if self._file is not None:
                self._close()
            self._file = None
            self._lines.clear()

    def held(self) -> tuple[set[str], set[str]]:
        """The trees and the other objects that live writers hold. Call it inside `sweeping`."""
        refs: dict[str, set[str]] = {"tree": set(), "blob": set()}
        for path in self._folder.glob("*.lease"):
            with locking.lockable(path, create=False) as file:
                alive = not locking.lock(file, wait=False)
            if alive:
                for line in path.read_text(encoding="utf-8").splitlines():
                    kind, _, ref = line.strip().partition(" ")
                    refs.get(kind, set()).add(ref)
            else:
                fs.unlink(path)
        return refs["tree"], refs["blob"]

    @contextmanager
    def _locked(self, mode: str) -> Iterator[None]:
        if outer := getattr(self._thread, "mode", None):
            if (outer, mode) == ("writing", "sweeping"):
                raise RuntimeError("A sweep cannot begin inside a write.")
            yield
            return
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with locking.lockable(self._folder / "lock") as file:
            locking.lock(file, shared=mode == "writing")
            self._thread.mode = mode
            try:
                yield
            finally:
                self._thread.mode = None


def _line(ref: str, tree: bool) -> str:
    # The line break comes first, so that a line cut short by a full disk cannot spoil the next one.
    return f"\n{'tree' if tree else 'blob'} {ref}"

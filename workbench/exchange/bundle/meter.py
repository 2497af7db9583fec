"""Counts events and objects for a progress bar."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # done, and in all (0: not known yet); it may raise to call the work off


class Meter:
    def __init__(self, progress: Progress | None) -> None:
        self._progress, self._done, self.total = progress, 0, 0

    def tell(self) -> None:
        if self._progress:
            self._progress(min(self._done, self.total), self.total)

    def step(self) -> None:
        self._done += 1
        self.tell()

    def finish(self) -> None:
        self._done = self.total
        self.tell()

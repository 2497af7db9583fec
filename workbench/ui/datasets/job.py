"""One pass over the runs, on another thread."""

from workbench.client.exchanging.datasets import CalledOff


class Job:
    def __init__(self) -> None:
        self.done, self.total, self._called_off = 0, 0, False

    def note(self, done: int, total: int) -> None:
        """On the thread that reads."""
        if self._called_off:
            raise CalledOff
        self.done, self.total = done, total

    def call_off(self) -> None:
        self._called_off = True

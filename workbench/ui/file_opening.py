"""macOS passes a double-clicked file as an event, not as an argument."""

from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class FileOpeningApplication(QApplication):
    """The file that launched it comes before the window is ready, and so waits."""

    def __init__(self, arguments: list[str]) -> None:
        self._waiting: list[str] = []
        self._take: Callable[[list[str]], None] = self._waiting.extend
        super().__init__(arguments)

    def give_files_to(self, take: Callable[[list[str]], None]) -> None:
        self._take = take
        if self._waiting:
            take(self._waiting)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._take([event.file()])
            return True
        return super().event(event)

"""A column of like widgets that are kept and filled again."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from workbench.ui.widgets.layout import column

Line = TypeVar("Line", bound=QWidget)
Item = TypeVar("Item")


class Refilled(Generic[Line]):
    def __init__(self, make: Callable[[], Line]) -> None:
        self.box, self._make, self._lines = column(), make, list[Line]()

    def reserve(self, lines: int) -> None:
        while len(self._lines) < lines:
            self._lines.append(self._make())
            self.box.addWidget(self._lines[-1])

    def pair(self, items: Sequence[Item]) -> list[tuple[Line, Item]]:
        """A widget for each. The others are hidden."""
        self.reserve(len(items))
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(items))
        return list(zip(self._lines, items, strict=False))

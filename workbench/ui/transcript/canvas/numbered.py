"""The simplest order of rows."""

from collections.abc import Mapping

from workbench.ui.transcript.canvas.blocks import Row


class Numbered:
    """Every key from 1 to `last` has a row."""

    last = 0

    def after(self, key: int) -> int | None:
        return max(key + 1, 1) if max(key, 0) < self.last else None

    def before(self, key: int) -> int | None:
        return min(key - 1, self.last) if key > 1 and self.last else None

    def joint(self, key: int) -> str:
        return "\n"


class NoRows(Numbered):
    def row(self, key: int, folds: Mapping[str, bool]) -> Row:
        raise KeyError(key)

    def text(self, key: int, folds: Mapping[str, bool]) -> str:
        raise KeyError(key)

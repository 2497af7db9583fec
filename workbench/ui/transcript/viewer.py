"""A window of its own for what is too long for a row."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from workbench.ui.diff.view import DiffView
from workbench.ui.transcript.canvas.blocks import Code, CodeLine, Row, Span
from workbench.ui.transcript.canvas.numbered import Numbered
from workbench.ui.transcript.canvas.reader import Reader
from workbench.ui.transcript.loader import Loader, Trouble
from workbench.ui.transcript.rows.safe import LONGEST_LINE, brief, clean


class Viewer(QDialog):
    def __init__(self, title: str, load: Callable[[], str], parent: QWidget, *, diff: bool = False) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(brief(title, 100))
        self.resize(900, 640)
        self.reader = DiffView() if diff else Reader(_Lines(""))
        self.reader.setAccessibleName(self.windowTitle())
        self.reader.placeholder = "Loading…"
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.reader)
        self._load, self._loader = load, Loader(self)
        self._loader.loaded.connect(self._show)
        self._show()

    def _show(self) -> None:
        text = self._loader.get(0, "text", self._load)
        if isinstance(text, Trouble):
            self.reader.placeholder = brief(text.why)
            self.reader.refresh()
        elif text is not None and isinstance(self.reader, DiffView):
            self.reader.show_diff(text)
        elif text is not None:
            self.reader.placeholder = "It is empty."
            self.reader.show_rows(_Lines(text))


class _Lines(Numbered):
    """Nothing is left out here: a very long line goes on in the next rows."""

    def __init__(self, text: str) -> None:
        self._lines = text.removesuffix("\n").split("\n") if text else []
        self._digits = len(str(len(self._lines)))
        self._pieces: list[tuple[int, int]] = []  # a line's index and an offset into it, if any line is long
        if max(map(len, self._lines), default=0) > LONGEST_LINE:
            lengths = enumerate(map(len, self._lines))
            self._pieces = [(index, at) for index, length in lengths for at in range(0, length or 1, LONGEST_LINE)]
        self.last = len(self._pieces or self._lines)

    def row(self, key: int, folds: Mapping[str, bool]) -> Row:
        index, at = self._piece(key)
        line = CodeLine((Span(self.text(key, folds)),), numbers=f"{'' if at else index + 1:>{self._digits}}")
        return Row([Code([line], framed=False)], above=8 if key == 1 else 0, below=0)

    def text(self, key: int, folds: Mapping[str, bool]) -> str:
        index, at = self._piece(key)
        return clean(self._lines[index][at : at + LONGEST_LINE].removesuffix("\r"))

    def joint(self, key: int) -> str:
        return "" if self._piece(key)[1] else "\n"

    def _piece(self, key: int) -> tuple[int, int]:
        return self._pieces[key - 1] if self._pieces else (key - 1, 0)

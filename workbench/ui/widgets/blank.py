"""What stands in the place of content that is not there yet: what would be here, and how to get it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QTextOption
from PySide6.QtWidgets import QFrame, QWidget

from workbench.ui.theme import LEAD
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import Label, Prose

_WIDTH, _ROOMY = 420, 160


class Blank(QFrame):
    def __init__(self, glyph: str, title: str, text: str, *buttons: QWidget, snug: bool = False) -> None:
        """If `snug`, it does without its icon when room is short."""
        super().__init__()
        self._glyph, self._snug = Glyph(glyph, "quiet", 28), snug
        self.title, self.words = Label(title, scale=LEAD, bold=True), Prose(text, "quiet")
        option = QTextOption(self.words.document().defaultTextOption())
        option.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.words.document().setDefaultTextOption(option)
        self.title.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        below = [row(None, *buttons, None, margins=(0, 6, 0, 0))] if buttons else []
        content = boxed(column(row(None, self._glyph, None), self.title, self.words, *below, gap=6))
        content.setMaximumWidth(_WIDTH)
        across = row(None, content, None, gap=0)
        across.setStretchFactor(content, 100)
        self.setLayout(column(None, across, None, gap=0, margins=(16, 4, 16, 4) if snug else (16, 20, 16, 20)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._glyph.setVisible(not self._snug or self.height() >= _ROOMY)

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.words.say(text)

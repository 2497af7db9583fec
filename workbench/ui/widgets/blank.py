"""What stands in the place of content that is not there yet: what would be here, and how to get it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QFrame, QWidget

from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import Label, Prose

_WIDTH = 420


class Blank(QFrame):
    def __init__(self, glyph: str, title: str, text: str, *buttons: QWidget) -> None:
        super().__init__()
        self.title, self.words = Label(title, scale=1.1, bold=True), Prose(text, "quiet")
        option = QTextOption(self.words.document().defaultTextOption())
        option.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.words.document().setDefaultTextOption(option)
        self.title.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        below = [row(None, *buttons, None, margins=(0, 6, 0, 0))] if buttons else []
        content = boxed(column(row(None, Glyph(glyph, "quiet", 28), None), self.title, self.words, *below, gap=6))
        content.setMaximumWidth(_WIDTH)
        across = row(None, content, None, gap=0)
        across.setStretchFactor(content, 100)
        self.setLayout(column(None, across, None, gap=0, margins=(16, 20, 16, 20)))

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.words.say(text)

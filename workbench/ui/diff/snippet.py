"""A few lines of code, or of a change, in the colours of their syntax."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor

from workbench.ui.theme import mono_font, theme
from workbench.ui.transcript.canvas.shaping import colour, units
from workbench.ui.transcript.rows.syntax import highlight
from workbench.ui.widgets.text import Prose


class Snippet(Prose):
    def __init__(
        self, text: str = "", language: str = "", *, signed: bool = False, most_lines: int | None = None
    ) -> None:
        """If `signed`, each line begins with + or -."""
        self._language, self._signed = language, signed
        super().__init__(text, font=mono_font(), most_lines=most_lines)
        self.setProperty("kind", "code")
        self.document().setDocumentMargin(5)

    def show_code(self, text: str, language: str, *, signed: bool = False) -> None:
        self._language, self._signed = language, signed
        self.say(text)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._colour()

    def _write(self, text: str) -> None:
        super()._write(text)
        self._colour()

    def _colour(self) -> None:
        colors, block = theme(), self.document().begin()
        while block.isValid():
            cursor, text = QTextCursor(block), block.text()
            sign = text[:1] if self._signed else ""
            if sign in ("+", "-"):
                band = QTextBlockFormat()
                band.setBackground(colors.diff_added if sign == "+" else colors.diff_removed)
                cursor.setBlockFormat(band)
            at = block.position() + len(sign)
            for span in highlight(text[len(sign) :], self._language)[0]:
                ink = QTextCharFormat()
                ink.setForeground(colour(span.ink))
                cursor.setPosition(at)
                cursor.setPosition(at := at + units(span.text), QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(ink)
            block = block.next()

"""Text that is only ever shown as it is. Qt's own labels and tooltips guess that "<b>" is markup."""

from __future__ import annotations

import html
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QFont,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QLabel, QSizePolicy, QTextEdit, QVBoxLayout

from workbench.core.text import excerpt, one_line, printable
from workbench.ui.theme import SMALL as SMALL
from workbench.ui.theme import TINY, mono_font, ui_font
from workbench.ui.widgets.layout import restyle

if TYPE_CHECKING:  # the first paint does not wait for the client
    from workbench.client.describe import Tone

_LONGEST = 8000  # laying out more would stall the window


def tip(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{html.escape(printable(excerpt(text, 1500)))}</p>' if text else ""


class Label(QLabel):
    """One short line."""

    def __init__(self, text: str = "", tone: Tone = "plain", scale: float = 1.0, *, bold: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(ui_font(scale, bold=bold))
        self.setProperty("tone", tone)
        self.setText(text)

    def say(self, text: str, tone: Tone) -> None:
        self.setText(text)
        restyle(self, "tone", tone)


class Elided(Label):
    """One line that gives way when room is short. Its tooltip holds all of it."""

    def setText(self, text: str) -> None:
        super().setText(one_line(text, 400))
        self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(24, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, int(self.alignment()), shown)


class Prose(QTextEdit):
    """Wrapped text that can be selected. It is as tall as its lines, and hidden while it has none."""

    def __init__(
        self, text: str = "", tone: Tone = "plain", font: QFont | None = None, *, most_lines: int | None = None
    ) -> None:
        super().__init__()
        self._text, self._most_lines = "", most_lines
        self._ruler = QTextDocument(self)  # measuring on the shown document would lay that out again
        self._heights: dict[int, int] = {}
        self.setReadOnly(True)
        self.setFrameShape(QTextEdit.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setProperty("tone", tone)
        self.setFont(font or ui_font())
        self.document().setDocumentMargin(0)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        if text:
            self._write(text)
        else:
            self.hide()

    def say(self, text: str, tone: Tone | None = None) -> None:
        if tone:
            restyle(self, "tone", tone)
        if text != self._text:
            self._write(text)
            self.setVisible(bool(text))

    def heightForWidth(self, width: int) -> int:
        most = self.fontMetrics().lineSpacing() * self._most_lines + 4 if self._most_lines else 2**20
        return min(self._full_height(width), most)

    def sizeHint(self) -> QSize:
        return QSize(200, self.heightForWidth(self.width()))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        cut = self._full_height(self.width()) > self.heightForWidth(self.width())
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if cut else policy.ScrollBarAlwaysOff)

    def _write(self, text: str) -> None:
        self._text = text
        self._fill(self.document())
        self.setTextCursor(QTextCursor(self.document()))  # or text that is cut short would show its end
        self.setAccessibleName(one_line(text, 80))
        self._heights.clear()
        self.updateGeometry()

    def _fill(self, document: QTextDocument) -> None:
        document.setPlainText(printable(excerpt(self._text, _LONGEST)))

    def _full_height(self, width: int) -> int:
        if width not in self._heights:
            self._ruler.setLayoutEnabled(False)  # or each of these would lay it out
            if not self._heights:
                self._ruler.setDefaultFont(self.font())
                self._ruler.setDefaultTextOption(self.document().defaultTextOption())
                self._ruler.setDocumentMargin(self.document().documentMargin())
                self._fill(self._ruler)
            self._ruler.setTextWidth(width)
            self._ruler.setLayoutEnabled(True)
            self._heights[width] = math.ceil(self._ruler.size().height())
        return self._heights[width]


class Worded(Prose):
    """A sentence of the app's own, in which `code` is set as code."""

    def _fill(self, document: QTextDocument) -> None:
        document.setPlainText("")
        cursor, plain, mono = QTextCursor(document), QTextCharFormat(), QTextCharFormat()
        mono.setFont(mono_font())
        parts = printable(excerpt(self._text, _LONGEST)).split("`")
        paired = len(parts) % 2 and all(part and part == part.strip() for part in parts[1::2])
        for place, part in enumerate(parts if paired else ["`".join(parts)]):
            cursor.insertText(part, mono if place % 2 else plain)


class Occasional(QVBoxLayout):
    """Room for prose that is often absent. It is made on first use, since each takes a tenth of a megabyte."""

    def __init__(self, make: Callable[[], Prose]) -> None:
        super().__init__()
        self._make = make
        self._prose: Prose | None = None

    def say(self, text: str) -> None:
        if text and not self._prose:
            self._prose = self._make()
            self.addWidget(self._prose)
        if self._prose:
            self._prose.say(text)


def code(text: str, most_lines: int | None = None) -> Prose:
    shown = Prose(text, font=mono_font(), most_lines=most_lines)
    shown.setProperty("kind", "code")
    shown.document().setDocumentMargin(5)
    return shown


def caption(text: str) -> Label:
    """The heading of a panel or a section."""
    label = Label(text, "quiet")
    font = ui_font(TINY, bold=True)
    font.setCapitalization(QFont.Capitalization.AllUppercase)
    font.setLetterSpacing(QFont.SpacingType.AbsoluteSpacing, 0.6)
    label.setFont(font)
    return label

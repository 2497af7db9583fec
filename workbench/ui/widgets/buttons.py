"""Buttons whose text is data: an ampersand in it is shown, and makes no shortcut."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from workbench.core.text import one_line
from workbench.ui.icons import icon
from workbench.ui.theme import theme
from workbench.ui.widgets.text import tip

Kind = Literal["plain", "primary", "danger", "link", "flat"]
_WRAPPED = int(Qt.AlignmentFlag.AlignVCenter) | int(Qt.TextFlag.TextWordWrap)


class Button(QPushButton):
    def __init__(self, text: str, click: Callable[[], object], kind: Kind = "plain", glyph: str = "") -> None:
        super().__init__()
        self._kind = kind
        self.setProperty("kind", kind)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setText(text)
        self.set_glyph(glyph)
        self.clicked.connect(lambda: click())

    def setText(self, text: str) -> None:
        super().setText(text.replace("&", "&&"))
        self.setAccessibleName(text)

    def set_glyph(self, glyph: str) -> None:
        self._glyph = glyph
        if glyph:
            self.setIconSize(QSize(14 if self._kind == "flat" else 18, 14))
            self.setIcon(icon(glyph, theme().surface if self._kind == "primary" else theme().muted))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._kind in ("link", "flat") and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self.set_glyph(getattr(self, "_glyph", ""))


class WrappingButton(Button):
    """For a whole sentence, such as one of the manager's choices."""

    def __init__(self, text: str, click: Callable[[], object]) -> None:
        super().__init__("", click)
        self._sentence = one_line(text, 240)
        self.setAccessibleName(text)
        self.setToolTip(tip(text))
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self.fontMetrics().boundingRect(QRect(0, 0, width - 24, 0), _WRAPPED, self._sentence).height() + 12

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.drawText(self.rect().adjusted(12, 0, -12, 0), _WRAPPED, self._sentence)

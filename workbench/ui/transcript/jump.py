"""The way back to the tail."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from workbench.ui.icons import icon
from workbench.ui.theme import theme


class JumpButton(QAbstractButton):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setText("Jump to latest")
        self.setToolTip("Follow the run again (End)")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.resize(self.fontMetrics().horizontalAdvance(self.text()) + 48, self.fontMetrics().height() + 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme().accent)
            painter.drawRoundedRect(QRectF(self.rect()), self.height() / 2, self.height() / 2)
            icon("chevron-down", theme().surface).paint(painter, QRect(12, (self.height() - 14) // 2, 14, 14))
            painter.setPen(theme().surface)
            painter.drawText(self.rect().adjusted(32, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self.text())

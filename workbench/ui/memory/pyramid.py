"""A run's memories over time, a lane for each level. Age runs on a logarithmic scale, as their resolution does."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from workbench.core.agenda import Memory
from workbench.ui.theme import theme, ui_font
from workbench.ui.widgets.text import SMALL, tip

LEVELS = ("year", "month", "week", "day", "hour", "event")
_AGES = {"1 min": 60, "10 min": 600, "1 hour": 3600, "6 hours": 21_600, "1 day": 86_400, "1 week": 604_800}
_AGES |= {"1 month": 2_629_800, "3 months": 7_889_400, "1 year": 31_557_600, "10 years": 315_576_000}
_LEFT, _RIGHT, _LANE, _AXIS, _THINNEST = 62, 10, 26, 22, 4


class Pyramid(QWidget):
    chosen = Signal(int)  # a memory's seq

    def __init__(self) -> None:
        super().__init__()
        self.held: Sequence[Memory] = ()  # in the prompt
        self.replaced: Sequence[Memory] = ()  # by a summary above them
        self._now, self._span, self._marked = 0.0, 1.0, 0
        self.setAccessibleName("The summaries over time")
        self.setFixedHeight(_LANE * len(LEVELS) + _AXIS)
        self.setMouseTracking(True)

    def draw(self, held: Sequence[Memory], replaced: Sequence[Memory], now: float) -> None:
        self.held, self.replaced, self._now = held, replaced, now
        self._span = max([1.0, *(now - memory.start for memory in held)])
        self.update()

    def mark(self, seq: int) -> None:
        self._marked = seq
        self.update()

    def block(self, memory: Memory) -> QRectF:
        left, right = self._x(self._now - memory.start), self._x(self._now - memory.end)
        return QRectF(left, LEVELS.index(memory.level) * _LANE + 4, max(right - left - 1, _THINNEST), _LANE - 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, bottom, middle = theme(), _LANE * len(LEVELS), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setFont(ui_font(SMALL))
            for place, level in enumerate(LEVELS):
                painter.fillRect(QRectF(_LEFT, place * _LANE + 1, self.width() - _LEFT, _LANE - 2), colors.surface)
                painter.setPen(colors.muted)
                painter.drawText(QRectF(0, place * _LANE, _LEFT, _LANE), middle, f"{level.capitalize()}s")
            free = self.width() - 60.0
            painter.drawText(QRectF(free, bottom, 60, _AXIS), middle | Qt.AlignmentFlag.AlignRight, "Cursor")
            for words, age in _AGES.items():
                if age <= self._span and (x := self._x(age)) + 50 < free:
                    painter.fillRect(QRectF(x, 0, 1, bottom + 3), colors.border)
                    painter.drawText(QRectF(x - 50, bottom, 100, _AXIS), Qt.AlignmentFlag.AlignCenter, f"{words} ago")
                    free = x - 50
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for memories, color in ((self.replaced, colors.tint(colors.accent, 0.3)), (self.held, colors.accent)):
                painter.setBrush(color)
                for memory in memories:
                    painter.drawRoundedRect(self.block(memory), 2, 2)
            painter.setBrush(colors.attention)
            for memory in (memory for memory in (*self.replaced, *self.held) if memory.seq == self._marked):
                painter.drawRoundedRect(self.block(memory).adjusted(-1, -3, 1, 3), 2, 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        memory = self._under(event.position())
        self.setToolTip(tip(memory.text) if memory else "")
        self.setCursor(Qt.CursorShape.PointingHandCursor if memory else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if memory := self._under(event.position()):
            self.chosen.emit(memory.seq)

    def _under(self, point: QPointF) -> Memory | None:
        near = (m for m in (*self.held, *self.replaced) if self.block(m).adjusted(-2, -4, 2, 4).contains(point))
        return min(near, key=lambda memory: abs(self.block(memory).center().x() - point.x()), default=None)

    def _x(self, age: float) -> float:
        unit = min(6 * 3600, self._span)  # below it, the scale is about even
        share = math.log1p(min(max(age, 0), self._span) / unit) / math.log1p(self._span / unit)
        return _LEFT + (1 - share) * (self.width() - _LEFT - _RIGHT)

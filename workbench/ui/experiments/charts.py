"""Charts that compare configurations. Each mark carries its name and its value, so no colour needs a key."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from workbench.ui.theme import theme, ui_font
from workbench.ui.widgets.marks import Ink, color_of
from workbench.ui.widgets.text import SMALL, tip

_Align = Qt.AlignmentFlag
_ROW, _BAR, _AXIS = 30, 16, 20
_LEVELS = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True)
class Strip:
    """One bar, on a scale from 0 to 1."""

    name: str
    parts: tuple[tuple[float, Ink, str], ...]  # each a length, a colour and what is written in it
    value: str = ""
    span: tuple[float, float] | None = None  # an error bar
    spoken: str = ""


@dataclass(frozen=True)
class Dot:
    name: str
    x: float
    y: float  # from 0 to 1
    span: tuple[float, float]
    spoken: str


class _Chart(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFont(ui_font(SMALL))
        self.setMinimumWidth(220)

    def _tell(self, lines: list[str]) -> None:
        self.setAccessibleDescription("; ".join(lines))
        self.setToolTip(tip("\n".join(lines)))
        self.update()

    def _write(self, painter: QPainter, box: QRectF, text: str, align: Qt.AlignmentFlag, ink: Ink = "quiet") -> None:
        painter.setPen(color_of(ink))
        shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(box.width()) + 1)
        painter.drawText(box, align | _Align.AlignVCenter, shown)


class Bars(_Chart):
    strips: tuple[Strip, ...] = ()

    def draw(self, strips: list[Strip]) -> None:
        self.strips = tuple(strips)
        self.setMinimumHeight(max(3, len(strips)) * _ROW + _AXIS)
        self._tell([f"{strip.name}: {strip.spoken}" for strip in strips])

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.strips:
            return
        measure = self.fontMetrics().horizontalAdvance
        left = min(self.width() * 0.42, max(measure(strip.name) for strip in self.strips)) + 12
        right = max(18, max(measure(strip.value) for strip in self.strips) + 12)
        area = QRectF(left, 0, self.width() - left - right, self.height() - _AXIS)
        pitch = area.height() / len(self.strips)
        with QPainter(self) as painter:
            for level in _LEVELS if area.width() > 180 else _LEVELS[::2]:
                x = round(area.left() + level * area.width())
                painter.setPen(theme().border)
                painter.drawLine(x, 0, x, round(area.bottom()))
                self._write(painter, QRectF(x - 24, area.bottom(), 48, _AXIS), f"{level:.0%}", _Align.AlignHCenter)
            for place, strip in enumerate(self.strips):
                top = (place + 0.5) * pitch - _BAR / 2
                self._write(painter, QRectF(0, top, left - 10, _BAR), strip.name, _Align.AlignLeft, "plain")
                self._write(painter, QRectF(area.right(), top, right, _BAR), strip.value, _Align.AlignRight, "plain")
                self._bar(painter, QRectF(left, round(top), area.width(), _BAR), strip)

    def _bar(self, painter: QPainter, whole: QRectF, strip: Strip) -> None:
        left = whole.left()
        for length, ink, text in strip.parts:
            box = QRectF(left, whole.top(), length * whole.width(), whole.height())
            # Under an error bar, a lighter fill keeps its line plain to see.
            painter.fillRect(box, theme().tint(color_of(ink), 0.45) if strip.span else color_of(ink))
            painter.setPen(theme().surface)
            if left > whole.left():
                painter.drawLine(box.topLeft(), box.bottomLeft())
            if self.fontMetrics().horizontalAdvance(text) + 4 < box.width():
                painter.drawText(box, _Align.AlignCenter, text)
            left = box.right()
        if strip.span:
            low, high = (round(whole.left() + end * whole.width()) for end in strip.span)
            middle = whole.center().y()
            _whisker(painter, QPointF(low, middle), QPointF(high, middle), QPointF(0, 4))
            _dot(painter, QPointF(left, middle))


class Scatter(_Chart):
    dots: tuple[Dot, ...] = ()
    ticks: tuple[tuple[float, str], ...] = ()  # along x, from 0 to its end

    def draw(self, dots: list[Dot], ticks: list[tuple[float, str]]) -> None:
        self.dots, self.ticks = tuple(dots), tuple(ticks)
        self.setMinimumHeight(170)
        self._tell([f"{dot.name}: {dot.spoken}" for dot in dots])

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.ticks:
            return
        metrics = self.fontMetrics()
        left, line = metrics.horizontalAdvance("100%") + 8, metrics.height()
        area = QRectF(left, line / 2, self.width() - left - 26, self.height() - _AXIS - line / 2 - 2)

        floor = 0.5 if self.dots and all(dot.span[0] >= 0.5 for dot in self.dots) else 0.0

        def at(x: float, y: float) -> QPointF:
            across = area.left() + x / self.ticks[-1][0] * area.width()
            return QPointF(round(across), round(area.bottom() - (y - floor) / (1 - floor) * area.height()))

        with QPainter(self) as painter:
            for level in (level for level in _LEVELS if level >= floor):
                painter.setPen(theme().border)
                painter.drawLine(at(0, level), at(self.ticks[-1][0], level))
                box = QRectF(0, at(0, level).y() - line / 2, left - 6, line)
                self._write(painter, box, f"{level:.0%}", _Align.AlignRight)
            for x, label in self.ticks:
                self._write(
                    painter, QRectF(at(x, 0).x() - 40, area.bottom() + 2, 80, _AXIS), label, _Align.AlignHCenter
                )
            for dot in self.dots:
                _whisker(painter, at(dot.x, dot.span[0]), at(dot.x, dot.span[1]), QPointF(4, 0))
            taken = [QRectF(at(dot.x, dot.y) - QPointF(5, 5), at(dot.x, dot.y) + QPointF(5, 5)) for dot in self.dots]
            for dot in self.dots:
                width = min(metrics.horizontalAdvance(dot.name) + 4, area.width() / 2)
                taken.append(box := self._room(at(dot.x, dot.y), width, area, taken))
                painter.fillRect(box, theme().surface)
                self._write(painter, box, dot.name, _Align.AlignHCenter, "plain")
            for dot in self.dots:
                _dot(painter, at(dot.x, dot.y))

    def _room(self, point: QPointF, width: float, area: QRectF, taken: list[QRectF]) -> QRectF:
        """The nearest place for a label that covers no other."""
        line = self.fontMetrics().height()
        bounds = area.adjusted(0, -line / 2 - 1, 26, line / 2 + 1)
        places = [
            QRectF(x, point.y() + (shift - 0.5) * line, width, line)
            for shift in (0, 1, -1, 2, -2)
            for x in (point.x() + 8, point.x() - 8 - width)
        ]
        return min(places, key=lambda box: (not bounds.contains(box), sum(map(box.intersects, taken))))


def _whisker(painter: QPainter, start: QPointF, end: QPointF, cap: QPointF) -> None:
    painter.setPen(QPen(theme().text, 1))
    for ends in ((start, end), (start - cap, start + cap), (end - cap, end + cap)):
        painter.drawLine(*ends)


def _dot(painter: QPainter, at: QPointF) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(theme().surface, 1.5))
    painter.setBrush(theme().accent)
    painter.drawEllipse(at + QPointF(0.5, 0.5), 5, 5)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

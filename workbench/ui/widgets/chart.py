"""A small chart over whole numbers, such as rounds: bars, a line, a range ahead of it, and a limit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.ui.theme import TINY, faded, theme, ui_font
from workbench.ui.widgets.text import tip

Point = tuple[int, float]
_Align = Qt.AlignmentFlag
_FAR = 4  # a limit this many times the highest value would flatten all else, so it is only named


@dataclass(frozen=True)
class Plot:
    bars: tuple[Point, ...] = ()
    line: tuple[Point, ...] = ()
    ahead: tuple[Point, ...] = ()  # the outline of a range, as a polygon
    limit: float | None = None
    limit_name: str = ""
    warning: bool = False
    noted: tuple[int, ...] = ()  # each x that has a note, for the pointer and for screen readers
    note: Callable[[int], str] = field(default=str, compare=False)  # worded on demand, since there may be thousands


class Chart(QWidget):
    def __init__(self, name: str, across: str, height: int) -> None:
        super().__init__()
        self.plot, self._across = Plot(), across
        self._label: Callable[[float], str] = str
        self.setAccessibleName(name)
        self.setFixedHeight(height)
        self.setFont(ui_font(TINY))

    def draw(self, plot: Plot, label: Callable[[float], str]) -> None:
        self._label = label
        before, self.plot = self.plot, plot
        self.setAccessibleDescription("; ".join(map(plot.note, plot.noted[-20:])))
        if plot != before:
            self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.plot.noted:
            scale = _Scale(self)
            nearest = min(self.plot.noted, key=lambda x: abs(scale.at(x, 0).x() - event.pos().x()))
            QToolTip.showText(event.globalPos(), tip(self.plot.note(nearest)), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        plot, scale, colors = self.plot, _Scale(self), theme()
        with QPainter(self) as painter:
            self._axes(painter, scale)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            width = min(22.0, max(1.0, 0.7 * scale.area.width() / (scale.last - scale.first)))
            for x, value in _tallest(plot.bars, scale.area.width() * self.devicePixelRatio()):
                top = scale.at(x, value)
                painter.fillRect(
                    QRectF(top.x() - width / 2, top.y(), width, scale.area.bottom() - top.y()), colors.accent
                )
            if plot.ahead:
                ink = colors.attention if plot.warning else colors.accent
                painter.setPen(QPen(ink, 1, Qt.PenStyle.DotLine))
                painter.setBrush(faded(ink, 0.18))
                painter.drawPolygon([scale.at(*point) for point in plot.ahead])
            if points := [scale.at(*point) for point in _thinned(plot.line, scale.area.width())]:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(faded(colors.accent, 0.09))
                painter.drawPolygon([scale.at(plot.line[0][0], 0), *points, scale.at(plot.line[-1][0], 0)])
                painter.setPen(QPen(colors.accent, 2))
                painter.drawPolyline(points)
                painter.setBrush(colors.accent)
                painter.drawEllipse(points[-1], 2, 2)
            if plot.limit is not None:
                self._limit(painter, scale, plot.limit)

    def _axes(self, painter: QPainter, scale: "_Scale") -> None:
        area, line = scale.area, self.fontMetrics().height()
        for value in scale.levels:
            level = round(scale.at(0, value).y())
            painter.setPen(theme().border)
            painter.drawLine(round(area.left()), level, round(area.right()), level)
            painter.setPen(theme().muted)
            box = QRectF(0, level - line / 2, area.left() - 6, line)
            painter.drawText(box, _Align.AlignRight | _Align.AlignVCenter, self._label(value))
        painter.drawText(QPointF(0, area.bottom() + 6 + self.fontMetrics().ascent()), self._across)
        step = int(round_step(max(1, (scale.last - scale.first) / 7)))
        for x in range(step * math.ceil(max(scale.first, 1) / step), math.floor(scale.last) + 1, step):
            box = QRectF(scale.at(x, 0).x() - 20, area.bottom() + 6, 40, line)
            painter.drawText(box, _Align.AlignCenter, str(x))

    def _limit(self, painter: QPainter, scale: "_Scale", limit: float) -> None:
        area, within = scale.area, limit <= scale.levels[-1]
        level = scale.at(0, limit).y() if within else area.top()
        painter.setPen(QPen(theme().bad if within else theme().muted, 1, Qt.PenStyle.DashLine))
        if within:
            painter.drawLine(QPointF(area.left(), level), QPointF(area.right(), level))
        name, metrics = self.plot.limit_name + ("" if within else ", far above"), self.fontMetrics()
        box = QRectF(area.left(), level - metrics.height() - 1, metrics.horizontalAdvance(name) + 6, metrics.height())
        painter.fillRect(box, theme().surface)
        painter.drawText(box, _Align.AlignCenter, name)


class _Scale:
    def __init__(self, chart: Chart) -> None:
        plot, metrics = chart.plot, chart.fontMetrics()
        points = (*plot.bars, *plot.line, *plot.ahead) or ((0, 0),)
        margin = 0.5 if plot.bars else 0
        self.first = min(x for x, _ in points) - margin
        self.last = max(self.first + 1, max(x for x, _ in points) + margin)
        top = max(value for _, value in points)
        if plot.limit is not None and (not top or plot.limit <= _FAR * top):
            top = max(top, plot.limit)
        step = round_step(max(1, top / (4 if chart.height() > 120 else 2)))
        self.levels = [step * each for each in range(max(1, math.ceil(top / step)) + 1)]
        left = max(map(metrics.horizontalAdvance, (chart._across, *map(chart._label, self.levels)))) + 8
        above = metrics.height() + 2 if plot.limit is not None else metrics.height() / 2
        self.area = QRectF(left, above, chart.width() - left - 10, chart.height() - above - metrics.height() - 7)

    def at(self, x: float, value: float) -> QPointF:
        area = self.area
        across = (x - self.first) / (self.last - self.first)
        return QPointF(area.left() + across * area.width(), area.bottom() - value / self.levels[-1] * area.height())


def _tallest(bars: tuple[Point, ...], pixels: float) -> list[Point]:
    """Of those that share a pixel."""
    step = max(1, int(len(bars) / max(1, pixels)))
    return [max(bars[start : start + step], key=itemgetter(1)) for start in range(0, len(bars), step)]


def _thinned(line: tuple[Point, ...], width: float) -> tuple[Point, ...]:
    """A point to every other pixel, and the last."""
    return line[: -1 : max(1, int(2 * len(line) / max(1, width)))] + line[-1:]


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)

"""Draws rounds, markers, lanes, spend and the playhead."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen, QPixmap, QPolygonF

from workbench.core.messages import Role
from workbench.core.money import format_usd
from workbench.store.log.projections import Lane
from workbench.ui.icons import icon
from workbench.ui.looks import compact
from workbench.ui.theme import faded, theme, ui_font
from workbench.ui.timeline.scale import Scale
from workbench.ui.timeline.survey import LOOKS, Marker, Survey

MARKER = 13
_ROWS = ("Round", "", "Manage", "Execute", "Audit", "Spend")
_LANES: dict[Lane, tuple[int, Role]] = {
    "manager": (2, "manager"),
    "executor": (3, "executor"),
    "auditor": (4, "auditor"),
    "checks": (4, "auditor"),
}
_SMALL = 0.82
_BESIDE = Qt.AlignmentFlag.AlignVCenter


class Drawing:
    def __init__(self, scale: Scale) -> None:
        self.scale, self.survey = scale, Survey()
        self.forks: list[Marker] = []
        self._picture = QPixmap()
        self._drawn: object = None
        self._placed: list[tuple[float, Marker]] = []
        metrics = QFontMetrics(ui_font(_SMALL))
        self.pitch = max(MARKER, metrics.height())
        self.height = len(_ROWS) * self.pitch + 10
        scale.left = max(map(metrics.horizontalAdvance, _ROWS)) + 26

    def markers(self) -> list[Marker]:
        """Those that have room."""
        placed: dict[int, tuple[float, Marker]] = {}
        for marker in (*self.forks, *self.survey.markers):
            x = self.scale.x(marker.seq)
            slot = int(x // (MARKER - 3))
            if all(abs(placed[near][0] - x) >= MARKER - 3 for near in (slot - 1, slot, slot + 1) if near in placed):
                placed[slot] = x, marker
        return [marker for _, marker in placed.values()]

    def marker_at(self, point: QPointF) -> Marker | None:
        return next((marker for marker in self.markers() if self._box(marker).contains(point.toPoint())), None)

    def draw(self, painter: QPainter, seq: int, *, live: bool, chosen: tuple[int, int] | None, focused: bool) -> None:
        colors, scale, x = theme(), self.scale, self.scale.x(seq)
        painter.drawPixmap(0, 0, self._backdrop(painter.device().devicePixelRatio(), focused))
        if scale.window:  # which part of the run this is
            start, share = (scale.first - 1) / scale.total * scale.width, scale.span / scale.total * scale.width
            painter.fillRect(QRectF(scale.left + start, self.height - 2.5, max(8, share), 2), colors.faint)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(self._area().adjusted(1, 1, -1, -1))
        if not live:  # what has not happened yet
            painter.fillRect(self._stretch(seq, scale.total + scale.span), faded(colors.window, 0.45))
        if chosen:
            painter.fillRect(self._stretch(*sorted(chosen)), faded(colors.accent, 0.2))
        self._playhead(painter, x, colors.accent if live else colors.attention)
        self._markers(painter, (marker for at, marker in self._placed if abs(at - x) < MARKER / 2))

    def _backdrop(self, ratio: float, focused: bool) -> QPixmap:
        """All that stays the same during a drag."""
        colors, scale = theme(), self.scale
        if (wanted := (self.survey, self.forks, replace(scale), colors, ratio, focused)) == self._drawn:
            return self._picture
        self._drawn, self._picture = wanted, QPixmap(QSize(scale.left + scale.width + 10, self.height) * ratio)
        self._picture.setDevicePixelRatio(ratio)
        self._picture.fill(colors.window)
        self._placed = [(scale.x(marker.seq), marker) for marker in self.markers()]
        with QPainter(self._picture) as painter:
            painter.setFont(ui_font(_SMALL))
            for place, name in enumerate(_ROWS):
                role = next((role for row, role in _LANES.values() if row == place), None)
                painter.setPen(colors.role(role) if role else colors.muted)
                painter.drawText(QRectF(12, self._top(place), scale.left, self.pitch), _BESIDE, name)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colors.accent if focused else colors.border)
            painter.setBrush(colors.surface)
            painter.drawRoundedRect(self._area(), 5, 5)
            painter.setClipRect(self._area().adjusted(1, 1, -1, -1))
            self._rounds(painter)
            self._lanes(painter)
            self._spend(painter)
            self._markers(painter, (marker for _, marker in self._placed))
        return self._picture

    def _markers(self, painter: QPainter, markers: Iterable[Marker]) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme().surface)
        for marker in markers:
            look = LOOKS[marker.mark]
            painter.drawEllipse(self._box(marker))
            icon(look.icon, theme().tone(look.tone)).paint(painter, self._box(marker))

    def _area(self) -> QRectF:
        return QRectF(self.scale.left - 8, 0.5, self.scale.width + 16, self.height - 4)

    def _rounds(self, painter: QPainter) -> None:
        colors, starts = theme(), self.survey.rounds
        for (seq, number), end in zip(starts, [*(seq for seq, _ in starts[1:]), self.scale.total], strict=False):
            band = self._stretch(seq, end)
            if number % 2 == 0 and band.width() > 24:
                painter.fillRect(band, colors.tint(colors.muted, 0.06))
            painter.fillRect(QRectF(band.left(), 0, 1, self.height if band.width() > 24 else 4), colors.border)
        painter.setPen(colors.muted)
        free = 0.0
        for seq, number in starts:
            if (x := max(self.scale.x(seq), self.scale.left - 6) + 4) >= free:
                painter.drawText(QRectF(x, self._top(0), 80, self.pitch), _BESIDE, str(number))
                free = x + painter.fontMetrics().horizontalAdvance(str(number)) + 14

    def _lanes(self, painter: QPainter) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        for lane, start, end in self._turns():
            row, role = _LANES[lane]
            band, inset = self._stretch(start, end), 4.5 if lane == "checks" else 2
            painter.setBrush(faded(theme().role(role), 0.55 if lane == "checks" else 0.9))
            bar = QRectF(band.left(), self._top(row) + inset, max(1.5, band.width() - 1), self.pitch - 2 * inset)
            painter.drawRoundedRect(bar, 2, 2)

    def _turns(self) -> Iterator[tuple[Lane, int, int]]:
        starts = [next(group) for _, group in groupby(self.survey.pulses, lambda pulse: pulse.lane)]
        for pulse, end in zip(starts, [*(pulse.seq for pulse in starts[1:]), self.scale.last], strict=False):
            if pulse.lane:
                yield pulse.lane, pulse.seq, end

    def _spend(self, painter: QPainter) -> None:
        """A running total: of money, or of tokens if nothing has a price."""
        total, floor = self.survey.total, self._top(6) + 3.0
        if not (most := total.nano_usd or total.tokens) or not self.survey.pulses:
            return
        points, y = [QPointF(self._x(self.survey.pulses[0].seq), floor)], floor
        for pulse in self.survey.pulses:
            higher = floor - (pulse.nano_usd if total.nano_usd else pulse.tokens) / most * (self.pitch + 2)
            if higher != y:
                points += [QPointF(self._x(pulse.seq), y), QPointF(self._x(pulse.seq), y := higher)]
        end = self._x(self.scale.last)
        painter.setBrush(faded(theme().muted, 0.22))
        painter.drawPolygon(QPolygonF([*points, QPointF(end, y), QPointF(end, floor)]))
        painter.setPen(theme().faint)
        painter.drawPolyline(QPolygonF([*points, QPointF(end, y)]))
        painter.setPen(theme().muted)
        label = format_usd(most) if total.nano_usd else f"{compact(most)} tokens"
        painter.drawText(QRectF(self.scale.left, self._top(5) - 1, 200, self.pitch), _BESIDE, f"{label} in all")

    def _playhead(self, painter: QPainter, x: float, color: QColor) -> None:
        painter.setPen(QPen(color, 2))
        painter.drawLine(QPointF(x, 0), QPointF(x, self.height))
        painter.setBrush(color)
        painter.drawPolygon(_polygon([(x - 4, 0), (x + 4, 0), (x + 4, 5), (x, 9), (x - 4, 5)]))

    def _top(self, row: int) -> int:
        return 2 + row * self.pitch

    def _x(self, seq: float) -> float:
        """Far outside, coordinates would overflow."""
        return max(0, min(self.scale.x(seq), self.scale.left + self.scale.width + 40))

    def _stretch(self, start: float, end: float) -> QRectF:
        return QRectF(self._x(start), 0, self._x(end) - self._x(start), self.height)

    def _box(self, marker: Marker) -> QRect:
        return QRect(round(self._x(marker.seq) - MARKER / 2), self._top(1), MARKER, MARKER)


def _polygon(points: Iterable[tuple[float, float]]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points])

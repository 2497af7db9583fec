"""The timeline's canvas: a slider over a run's events, for mouse, keyboard and screen reader."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QToolTip

from workbench.ui.timeline.drawing import Drawing
from workbench.ui.timeline.scale import Scale
from workbench.ui.widgets.text import tip

_RIGHT = 20
_KEYS: dict[int, str] = {
    Qt.Key.Key_Left: "earlier",
    Qt.Key.Key_Right: "later",
    Qt.Key.Key_PageUp: "earlier_round",
    Qt.Key.Key_PageDown: "later_round",
    Qt.Key.Key_Space: "playback",
    Qt.Key.Key_Plus: "zoom_in",
    Qt.Key.Key_Equal: "zoom_in",
    Qt.Key.Key_Minus: "zoom_out",
    Qt.Key.Key_0: "zoom_fit",
}
_HELP = "Left and Right step, Page Up and Page Down go by rounds, Home is the start, End is live, plus and minus zoom."


class Track(QAbstractSlider):
    rescaled = Signal()
    asked = Signal(str)  # for an action, by name
    range_chosen = Signal(int, int)

    def __init__(self, describe: Callable[[int], str]) -> None:
        super().__init__()
        self._describe = describe
        self.scale = Scale()
        self.drawing = Drawing(self.scale)
        self.live = True
        self._chosen: tuple[int, int] | None = None
        self.setOrientation(Qt.Orientation.Horizontal)
        self.setRange(1, 1)
        self.setFixedHeight(self.drawing.height)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Playhead")
        self.setAccessibleDescription(_HELP)

    def place(self, seq: int, total: int, *, live: bool) -> None:
        self.scale.total, self.live, moved = total, live, seq != self.value()
        self.blockSignals(True)
        self.setMaximum(total)
        self.setValue(seq)
        self.blockSignals(False)
        if moved:
            self.scale.include(seq)
        self._rescale()

    def zoom(self, factor: float, around: int | None = None) -> None:
        self.scale.zoom(factor, around or self.value())
        self._rescale()

    def fit(self) -> None:
        self.scale.window = None
        self._rescale()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.drawing.draw(painter, self.value(), live=self.live, chosen=self._chosen, focused=self.hasFocus())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scale.width = max(1, self.width() - self.scale.left - _RIGHT)
        self._rescale()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or event.position().x() < self.scale.left - 8:
            return
        seq = self._seq_at(event.position())
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._chosen = seq, seq
        else:
            self.setSliderDown(True)
            self.setValue(seq)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        seq = self.scale.seq(event.position().x())
        if self._chosen:
            self._chosen = self._chosen[0], seq
            self.update()
        elif self.isSliderDown():
            self.setValue(seq)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)
        if chosen := self._chosen:
            self._chosen = None
            self.update()
            # A click with Shift reaches from the playhead, as in a list.
            self.range_chosen.emit(*sorted(chosen if chosen[0] != chosen[1] else (self.value(), chosen[0])))

    def wheelEvent(self, event: QWheelEvent) -> None:
        turned = event.angleDelta()
        if abs(turned.x()) > abs(turned.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.scale.pan(-(turned.x() or turned.y()))
            self._rescale()
        else:
            self.zoom(1.4 ** (turned.y() / 120), self.scale.seq(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, shifted = event.key(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shifted and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):  # through the machinery's events too
            self.setValue(self.value() + (1 if key == Qt.Key.Key_Right else -1))
        elif key in _KEYS:
            self.asked.emit(_KEYS[key])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ToolTip or not isinstance(event, QHelpEvent):
            return super().event(event)
        QToolTip.showText(event.globalPos(), tip(self.tip_at(QPointF(event.pos()))), self)
        return True

    def tip_at(self, point: QPointF) -> str:
        if point.x() < self.scale.left - 8:
            return f"Drag to travel, turn the wheel to zoom, and drag with Shift to compare two points.\n{_HELP}"
        marker = self.drawing.marker_at(point)
        return "\n".join(filter(None, (marker and marker.note, self._describe(self._seq_at(point)))))

    def _seq_at(self, point: QPointF) -> int:
        marker = self.drawing.marker_at(point)
        return marker.seq if marker else self.scale.seq(point.x())

    def _rescale(self) -> None:
        self.update()
        self.rescaled.emit()

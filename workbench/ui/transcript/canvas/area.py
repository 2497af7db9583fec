"""Paints a strip of rows, and scrolls it."""

import time

from PySide6.QtCore import QEvent, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QAbstractSlider, QApplication, QFrame, QWidget

from workbench.ui.theme import theme
from workbench.ui.transcript.canvas.blocks import Rows
from workbench.ui.transcript.canvas.selection import NOTHING
from workbench.ui.transcript.canvas.shaping import UNBOUNDED, Shaper
from workbench.ui.transcript.canvas.sheet import Sheet
from workbench.ui.transcript.canvas.strip import Strip

_FRAME_MS = 12
_SLICE_SECONDS, _MOST_SLICES = 0.002, 40
_Step = QAbstractSlider.SliderAction


class Area(QAbstractScrollArea):
    moved = Signal()

    margins = (0, 0)  # left and right of the rows
    widest = UNBOUNDED

    def __init__(self, rows: Rows, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.strip = Strip(rows, Shaper(self.font()))
        self.selection = NOTHING
        self.placeholder = ""
        self.left = 0
        self._scale = 1  # scrollbar units per key
        self._syncing = False
        self._to_glide = 0
        self._refreshed, self._slices = 0.0, 0
        self._glider = QTimer(self, interval=_FRAME_MS)
        self._glider.timeout.connect(self._glide_on)
        self._refresher = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._refresher.timeout.connect(self._refresh_in_slices)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or text would rewrap when it came
        self.verticalScrollBar().actionTriggered.connect(self._on_slider_action)

    @property
    def busy(self) -> bool:
        """Whether what it shows is about to change by itself."""
        return self._refresher.isActive() or self._glider.isActive()

    @property
    def midway(self) -> bool:
        """Through laying out a screen of new rows."""
        return self._slices > 0

    def show_rows(self, rows: Rows, *, following: bool = False) -> None:
        self.strip, self.selection, self._to_glide = Strip(rows, self.strip.shaper), NOTHING, 0
        self.strip.following = following
        self._fit()

    def refresh(self, *, tight: bool = False) -> None:
        self._refresher.stop()
        self.strip.settle(tight=tight)
        self._refreshed, self._slices = time.monotonic(), 0
        self._sync_scrollbar()
        self.viewport().update()
        self.moved.emit()

    def refresh_soon(self) -> None:
        """Any number of changes within a frame cost one layout. The first after a rest waits for nothing."""
        if not self._refresher.isActive():
            self._refresher.start(max(0, _FRAME_MS - round((time.monotonic() - self._refreshed) * 1000)))

    def scroll_by(self, pixels: int) -> None:
        if self._refresher.isActive():
            self.strip.settle()  # the row at the top may be gone
        self.strip.scroll(pixels)
        self.refresh()

    def glide(self, pixels: int) -> None:
        self._to_glide = pixels + (self._to_glide if self._to_glide * pixels > 0 else 0)
        self._glider.start()
        self._glide_on()

    def halt(self) -> None:
        self._to_glide = 0

    def go_to_start(self) -> None:
        self._to_glide = 0
        self.strip.go_to(0)
        self.refresh()

    def go_to_end(self) -> None:
        self._to_glide, self.strip.following = 0, True
        self.refresh(tight=True)

    def paint_behind(self, painter: QPainter, key: int, sheet: Sheet) -> None:
        """For marks under a row and in its margins. The painter's origin is the row's top left corner."""

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = list(self.strip.visible())
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme().surface)
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            for key, y, sheet in shown:
                painter.save()
                painter.setClipRect(QRect(0, y, self.viewport().width(), sheet.height))
                painter.translate(self.left, y)
                self.paint_behind(painter, key, sheet)
                sheet.paint(painter, -y, self.strip.height - y, self.selection.within(key))
                painter.restore()
            if not shown:
                painter.setPen(theme().muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(24, 0, -24, 0), flags, self.placeholder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and hasattr(self, "_refresher"):
            self.strip.shaper = Shaper(self.font())
            self.strip.sheets.clear()
            self.refresh_soon()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull():
            self.scroll_by(-event.pixelDelta().y())  # a touchpad is smooth already
        else:
            lines = -event.angleDelta().y() / 120 * QApplication.wheelScrollLines()
            self.glide(round(lines * self.strip.shaper.pitch * 1.5))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if not self._syncing:
            bar, self._to_glide = self.verticalScrollBar(), 0
            self.strip.go_to(bar.value() / self._scale)
            self.strip.following = bar.value() == bar.maximum()
            self.refresh()

    def _refresh_in_slices(self) -> None:
        """A whole screen of new rows takes longer than a frame, and keys and clicks must get their turn."""
        if self._slices < _MOST_SLICES and not self.strip.prepare(_SLICE_SECONDS):
            self._slices += 1
            self._refresher.start(0)
        else:
            self.refresh()

    def _fit(self) -> None:
        room = self.viewport().width() - sum(self.margins)
        width = max(min(room, self.widest), 120)
        if width != self.strip.width:
            self.strip.sheets.clear()
        self.left = self.margins[0] + max(0, room - width) // 2
        self.strip.width, self.strip.height = width, self.viewport().height()
        self.refresh(tight=True)

    def _glide_on(self) -> None:
        step = round(self._to_glide * 0.3) or self._to_glide
        self._to_glide -= step
        if not self._to_glide:
            self._glider.stop()
        self.scroll_by(step)

    def _on_slider_action(self, action: int) -> None:
        """The bar counts in keys, but its arrows and its groove should move by lines and by screens."""
        line, page = 2 * self.strip.shaper.pitch, self.strip.height * 9 // 10
        steps = {
            _Step.SliderSingleStepAdd: line,
            _Step.SliderSingleStepSub: -line,
            _Step.SliderPageStepAdd: page,
            _Step.SliderPageStepSub: -page,
        }
        if pixels := steps.get(_Step(action)):
            self.verticalScrollBar().setSliderPosition(self.verticalScrollBar().value())
            self.glide(pixels)

    def _sync_scrollbar(self) -> None:
        bar, strip = self.verticalScrollBar(), self.strip
        if bar.isSliderDown():
            return  # a growing log must not move the handle under the pointer
        self._scale = max(1, min(1024, 2**30 // (strip.rows.last + 1)))
        scrolls = strip.end > (strip.rows.after(0) or 0, 0)
        end = round(strip.position(strip.end) * self._scale) if scrolls else 0
        self._syncing = True
        bar.setRange(0, end)
        bar.setEnabled(end > 0)  # or its handle would fill it
        bar.setPageStep(max(1, strip.rows.last * self._scale - end))
        bar.setValue(round(strip.position(strip.top) * self._scale))
        self._syncing = False

"""The transcript's margin: a mark on each row that a breakpoint fits, and a click to set or remove one."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu, QToolTip

from workbench.core.breakpoints import Breakpoint
from workbench.core.text import one_line
from workbench.ui.breakpoints.changing import change, points_of, toggle
from workbench.ui.breakpoints.matching import fits, suggested
from workbench.ui.hub import Hub
from workbench.ui.icons import icon
from workbench.ui.theme import theme
from workbench.ui.transcript.canvas.blocks import Card
from workbench.ui.transcript.canvas.sheet import Sheet
from workbench.ui.transcript.navigator import GUTTER
from workbench.ui.transcript.view import TranscriptView
from workbench.ui.widgets.text import tip

_MOST_REMEMBERED = 2048
_CARD_PADDING = 8


class Gutter(QObject):
    def __init__(self, hub: Hub, view: TranscriptView) -> None:
        super().__init__(view)
        self._hub, self._view, self._hovered = hub, view, 0
        self._known: dict[int, list[Breakpoint]] = {}
        self._known_for: object = None
        view.paint_gutter = self._paint
        view.gutter_clicked.connect(self.toggle)
        view.menu_opening.connect(self._extend_menu)
        view.viewport().installEventFilter(self)

    def marks(self, seq: int) -> list[Breakpoint]:
        session = self._hub.session
        if not session or not (points := points_of(session)) or not (record := self._view.record(seq)):
            return []
        if self._known_for != (session.run.id, points) or len(self._known) > _MOST_REMEMBERED:
            self._known, self._known_for = {}, (session.run.id, points)
        if seq not in self._known:
            self._known[seq] = [point for point in points if fits(session.present.state, record, point)]
        return self._known[seq]

    def offers(self, seq: int) -> list[Breakpoint]:
        session, record = self._hub.session, self._view.record(seq)
        return suggested(session.present.state, record) if session and record else []

    def toggle(self, seq: int) -> bool:
        """False if no breakpoint fits that row."""
        if marks := self.marks(seq):
            change(self._hub, remove=marks)
        elif offers := self.offers(seq):
            change(self._hub, add=offers[:1])
        else:
            return False
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(0)
        elif isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseMove and not event.buttons():
            self._hover(self._row_at(event.position().x(), event.position().y()))
            if self._hovered:
                self._view.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
                return True
        elif isinstance(event, QHelpEvent) and (seq := self._row_at(event.x(), event.y())):
            said = [f"Stops {point.words}{'' if point.enabled else ' (off)'}" for point in self.marks(seq)]
            words = "\n".join([*said, "Click to remove."]) if said else f"Click to stop {self.offers(seq)[0].words}"
            QToolTip.showText(event.globalPos(), tip(words), self._view)
            return True
        return False

    def _row_at(self, x: float, y: float) -> int:
        """Of the rows that can have a mark."""
        if not -GUTTER <= x - self._view.left < 0:
            return 0
        seq = next((key for key, top, sheet in self._view.strip.visible() if top <= y < top + sheet.height), 0)
        return seq if self.marks(seq) or self.offers(seq) else 0

    def _hover(self, seq: int) -> None:
        if seq != self._hovered:
            self._hovered = seq
            self._view.viewport().update()

    def _paint(self, painter: QPainter, seq: int, sheet: Sheet) -> None:
        marks, colors = self.marks(seq), theme()
        if any(point.enabled for point in marks):
            mark = icon("breakpoint", colors.bad)
        elif marks:
            mark = icon("breakpoint-off", colors.muted)
        elif seq == self._hovered:
            mark = icon("breakpoint", colors.tint(colors.bad, 0.4))
        else:
            return
        top = sheet.row.above + _CARD_PADDING * isinstance(sheet.row.blocks[0], Card)
        mark.paint(painter, QRect(-GUTTER, top + (self._view.strip.shaper.pitch - 12) // 2, 16, 16))

    def _extend_menu(self, menu: QMenu, seq: int) -> None:
        marks = self.marks(seq)
        points = {point.spec: point for point in (*self.offers(seq), *marks)}
        if points:
            menu.addSeparator()
        for point in points.values():
            words = one_line(point.words, 70).replace("&", "&&")
            label = f"Remove the breakpoint {words}" if point in marks else f"Stop {words}"
            menu.addAction(label, partial(toggle, self._hub, point))

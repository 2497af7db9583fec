"""The tree widget, and dragging in it. A drop only asks for a move: the rows follow the log."""

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QApplication, QTreeWidget, QTreeWidgetItem

from workbench.core.plan import Plan
from workbench.ui.icons import icon
from workbench.ui.plan.moves import Side, placed
from workbench.ui.plan.tags import TaggedRows
from workbench.ui.theme import theme
from workbench.ui.widgets.rows import ROW, Index, dress

NODE_ID = ROW + 1
_EDGE, _SCROLL_STEP = 20, 12
_MOST_MEASURED = 40  # rows


class PlanTree(QTreeWidget):
    dropped = Signal(str, str, object)  # the node, the side, and the target or None
    released = Signal()

    def __init__(self) -> None:
        super().__init__()
        dress(self, "Plan tree", title_lines=3)
        self.setItemDelegate(TaggedRows(self))
        self.setHeaderHidden(True)
        self.setIndentation(16)
        self.setExpandsOnDoubleClick(False)
        self.plan, self.movable = Plan(), False  # as shown
        self.held: str | None = None  # the node under the pressed button
        self._pressed_at, self._pointer, self._dragging = QPoint(), QPoint(), False
        self._scrolling = QTimer(self, interval=30)
        self._scrolling.timeout.connect(self._scroll_at_edge)

    def fit_scrolling(self, rows: int) -> None:
        """To scroll by the pixel, Qt measures every row at every change."""
        modes = QTreeWidget.ScrollMode
        self.setVerticalScrollMode(modes.ScrollPerItem if rows > _MOST_MEASURED else modes.ScrollPerPixel)

    def let_go(self) -> None:
        held, self.held, self._dragging = self.held, None, False
        self._scrolling.stop()
        self.viewport().unsetCursor()
        self.viewport().update()
        if held:
            self.released.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.let_go()
        super().mousePressEvent(event)
        item = self.itemAt(event.position().toPoint())
        if item and self.movable and event.button() == Qt.MouseButton.LeftButton:
            self.held, self._pressed_at = item.data(0, NODE_ID), event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.held:
            if not event.buttons():  # after Esc, the pressed button must not go on to select
                super().mouseMoveEvent(event)
            return
        self._pointer = event.position().toPoint()
        self._dragging |= (self._pointer - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()
        if self._dragging:
            self._scrolling.start()
            self._scroll_at_edge()
            shapes = Qt.CursorShape
            self.viewport().setCursor(shapes.ClosedHandCursor if self._landing() else shapes.ForbiddenCursor)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position().toPoint()
        if landing := self._landing():
            side, item = landing
            self.dropped.emit(self.held, side, item.data(0, NODE_ID) if item else None)
        super().mouseReleaseEvent(event)
        self.let_go()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.let_go()  # the release may never come

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.held:
            self.let_go()
        else:
            self.clearSelection()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here. One that does not apply must not move the selection."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scheduleDelayedItemsLayout()  # titles wrap

    def drawBranches(self, painter: QPainter, rect: QRect, index: Index) -> None:
        if self.model().hasChildren(index):
            arrow = icon("chevron-down" if self.isExpanded(index) else "chevron-right", theme().muted)
            arrow.paint(painter, QRect(rect.right() - 8, rect.top() + 9, 12, 12))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not (landing := self._landing()):
            return
        side, item = landing
        area = self.visualItemRect(item or self._last_row(self.invisibleRootItem())).adjusted(6, 1, -6, -1)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme().accent, 2))
            if side == "into":
                painter.drawRoundedRect(area, 6, 6)
                return
            bottom = self.visualItemRect(self._last_row(item)).bottom() if item else area.bottom()
            left, level = area.left() if item else 6, area.top() + 2 if side == "above" else bottom
            painter.drawEllipse(QPoint(left + 3, level), 2, 2)
            painter.drawLine(left + 6, level, area.right(), level)

    def _last_row(self, item: QTreeWidgetItem) -> QTreeWidgetItem:
        unfolded = item.isExpanded() or item is self.invisibleRootItem()
        last = item.child(item.childCount() - 1) if unfolded and item.childCount() else None
        return self._last_row(last) if last else item

    def _landing(self) -> tuple[Side, QTreeWidgetItem | None] | None:
        if not (self._dragging and self.held and self.viewport().rect().contains(self._pointer)):
            return None
        item = self.itemAt(self._pointer)
        side: Side = "below"
        if item:
            area = self.visualItemRect(item)
            share = (self._pointer.y() - area.top()) / area.height()
            unfolded = item.childCount() and item.isExpanded()
            side = "above" if share < 0.3 else "into" if share < 0.7 or unfolded else "below"
        return (side, item) if placed(self.plan, self.held, side, item.data(0, NODE_ID) if item else None) else None

    def _scroll_at_edge(self) -> None:
        bar, level = self.verticalScrollBar(), self._pointer.y()
        step = _SCROLL_STEP if self.verticalScrollMode() == QTreeWidget.ScrollMode.ScrollPerPixel else 1
        bar.setValue(bar.value() + step * ((level > self.viewport().height() - _EDGE) - (level < _EDGE)))

"""Selecting, copying, folding and following links, with the mouse and the keyboard."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractSlider, QApplication, QMenu, QWidget

from workbench.ui.transcript.canvas.area import Area
from workbench.ui.transcript.canvas.blocks import Button, Fold, Rows
from workbench.ui.transcript.canvas.keys import DOWNWARDS, extended
from workbench.ui.transcript.canvas.links import add_link_actions
from workbench.ui.transcript.canvas.selection import NOTHING, Point, Selection, word_at
from workbench.ui.transcript.canvas.sheet import END, START, Target
from workbench.ui.transcript.canvas.strip import Place

_STEPS: dict[int, QAbstractSlider.SliderAction] = {
    Qt.Key.Key_Up: QAbstractSlider.SliderAction.SliderSingleStepSub,
    Qt.Key.Key_Down: QAbstractSlider.SliderAction.SliderSingleStepAdd,
    Qt.Key.Key_PageUp: QAbstractSlider.SliderAction.SliderPageStepSub,
    Qt.Key.Key_PageDown: QAbstractSlider.SliderAction.SliderPageStepAdd,
}


class Reader(Area):
    most_copied = 1_000_000  # rows

    def __init__(self, rows: Rows, parent: QWidget | None = None) -> None:
        super().__init__(rows, parent)
        self.hovered: tuple[int, Target] | None = None
        self._pressed: QPointF | None = None
        self._pointer = QPointF()
        self._was_following = False
        self._dragger = QTimer(self, interval=16)  # runs during a drag, which scrolls past an edge
        self._dragger.timeout.connect(self._drag_on)
        self.viewport().setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def selected_text(self) -> str:
        return self.selection.text(self.strip, self.most_copied)

    def copy(self) -> None:
        if self.selection:
            QGuiApplication.clipboard().setText(self.selected_text())

    def select_all(self) -> None:
        self.selection = Selection(Point(1, START), Point(self.strip.rows.last, END))
        self.viewport().update()

    def select_on(self, key: int) -> None:
        """By Shift and this key."""
        if start := self.selection_start():
            self.selection = extended(self.strip, self.selection, start, key)
            self.bring_into_view(self.selection.head.key)

    def selection_start(self) -> int:
        return next((key for key, y, _ in self.strip.visible() if y >= 0), self.strip.top.key)

    def bring_into_view(self, key: int) -> None:
        strip = self.strip
        self.halt()
        height = min(strip.sheet(key).height, strip.height)
        lowest = strip.moved(Place(key), height - strip.height)
        strip.top = max(lowest, min(strip.top, Place(key)))
        strip.following = False
        self.refresh()

    def set_folds(self, key: int, folds: dict[str, bool]) -> None:
        """The row stays where it is, even at the tail."""
        self.strip.folds.setdefault(key, {}).update(folds)
        self.strip.sheets.pop(key, None)
        if key in (self.selection.anchor.key, self.selection.head.key):
            self.selection = NOTHING
        if key == self.strip.top.key and self.strip.top.offset >= self.strip.sheet(key).height:
            self.strip.top = self.strip.top._replace(offset=0)
        self.strip.following = False
        self.strip.settle()
        self.strip.following = self.strip.at_end
        self.refresh()

    def row_pressed(self, key: int, x: float) -> None:
        """`x` is negative in the left margin."""

    def add_row_actions(self, menu: QMenu, key: int) -> None:
        menu.addAction("Select all", self.select_all)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not (found := self._under(event.position())):
            return
        point = found[0]
        extends = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and self.selection.anchor.key
        self.selection = Selection(self.selection.anchor if extends else point, point)
        # Text must hold still under a pressed button.
        self._pressed, self._was_following, self.strip.following = event.position(), self.strip.following, False
        self.row_pressed(point.key, event.position().x() - self.left)
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._pressed is None:
            found = self._under(self._pointer)
            self._hover((found[0].key, found[1]) if found and found[1] else None)
        elif (
            self.selection or (self._pointer - self._pressed).manhattanLength() >= QApplication.startDragDistance() / 2
        ):
            self.hovered = None
            self._dragger.start()
            self._drag_on()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._pressed is None:
            return
        self._pressed = None
        self._dragger.stop()
        if self.selection:
            return
        found = self._under(event.position())
        self.strip.following = self._was_following or self.strip.at_end
        match found:
            case (point, Fold() as fold):
                self.set_folds(point.key, {fold.name: not fold.open})
            case (_, Button() as button):
                button.act()
            case (_, str() as address):
                add_link_actions(menu := self._menu(), address)
                menu.popup(event.globalPosition().toPoint())
        self.refresh()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        found = self._under(event.position())
        if not found or found[1]:
            self.mousePressEvent(event)
        elif event.button() == Qt.MouseButton.LeftButton:
            self.selection = word_at(self.strip, found[0])
            self.strip.following &= not self.selection
            self.viewport().update()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        return super().viewportEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if found := self._under(QPointF(event.pos())):
            self.open_menu(found[0].key, event.globalPos(), found[1])

    def open_menu(self, key: int, at: QPoint, target: Target | None = None) -> None:
        menu = self._menu()
        if isinstance(target, str):
            add_link_actions(menu, target)
            menu.addSeparator()
        menu.addAction("Copy", self.copy).setEnabled(bool(self.selection))
        self.add_row_actions(menu, key)
        menu.popup(at)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and event.key() in DOWNWARDS:
            self.select_on(event.key())
        elif event.key() == Qt.Key.Key_Escape and self.selection:
            self.selection = NOTHING
            self.viewport().update()
        elif event.key() == Qt.Key.Key_Home:
            self.go_to_start()
        elif event.key() == Qt.Key.Key_End:
            self.go_to_end()
        elif event.key() in _STEPS:
            self.verticalScrollBar().triggerAction(_STEPS[event.key()])
        else:
            event.ignore()

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    def _under(self, position: QPointF) -> tuple[Point, Target | None] | None:
        shown = list(self.strip.visible())
        if not shown:
            return None
        key, y, sheet = next((row for row in shown if position.y() < row[1] + row[2].height), shown[-1])
        local = position - QPointF(self.left, y)
        return Point(key, END if local.y() >= sheet.height else sheet.caret_at(local)), sheet.target_at(local)

    def _hover(self, hovered: tuple[int, Target] | None) -> None:
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if hovered else Qt.CursorShape.IBeamCursor)
        if hovered != self.hovered:
            self.hovered = hovered
            self.viewport().update()

    def _drag_on(self) -> None:
        y = self._pointer.y()
        if past := int(min(y, 0) + max(y - self.strip.height, 0)) // 2:
            self.scroll_by(past)
            self.strip.following = self._was_following = False
        if found := self._under(self._pointer):
            self.selection = Selection(self.selection.anchor, found[0])
            self.viewport().update()

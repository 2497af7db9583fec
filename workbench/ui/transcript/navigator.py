"""A reader with a current row, which the keyboard moves and a gutter marks."""

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QPainter,
)
from PySide6.QtWidgets import QMenu

from workbench.ui.theme import theme
from workbench.ui.transcript.canvas.blocks import Fold
from workbench.ui.transcript.canvas.links import add_link_actions
from workbench.ui.transcript.canvas.reader import Reader
from workbench.ui.transcript.canvas.selection import NOTHING
from workbench.ui.transcript.canvas.shaping import tint
from workbench.ui.transcript.canvas.sheet import Sheet

GUTTER = 24
_SPOKEN = 2000  # characters


class Navigator(Reader):
    current_changed = Signal(int)  # the row's seq
    gutter_clicked = Signal(int)
    menu_opening = Signal(QMenu, int)  # so that others can add to a row's menu

    margins = (GUTTER, 16)
    current = 0  # no row

    def set_current(self, key: int) -> None:
        if key == self.current:
            return
        self.current = key
        self._announce()
        self.viewport().update()
        self.current_changed.emit(key)

    def copy(self) -> None:
        """With nothing selected, the current row."""
        if self.current and not self.selection:
            QGuiApplication.clipboard().setText(self.strip.text(self.current))
        super().copy()

    def select_on(self, key: int) -> None:
        super().select_on(key)
        if self.selection:
            if self.current == self.selection.head.key:
                self._announce()
            self.set_current(self.selection.head.key)

    def selection_start(self) -> int:
        return self.current or super().selection_start()

    def set_folds(self, key: int, folds: dict[str, bool]) -> None:
        super().set_folds(key, folds)
        if key == self.current:
            self._announce()

    def expand(self, key: int, opened: bool) -> None:
        if self.strip.nearest(key) == key:  # a row in the making may go while its menu is open
            self.set_folds(key, {fold.name: opened for fold in self.strip.sheet(key).folds})

    def row_pressed(self, key: int, x: float) -> None:
        self.set_current(key)
        if -GUTTER <= x < 0:
            self.gutter_clicked.emit(key)

    def add_row_actions(self, menu: QMenu, key: int) -> None:
        sheet = self.strip.sheet(key)
        self.set_current(key)
        menu.addAction("Copy row", lambda: QGuiApplication.clipboard().setText(sheet.row.text()))
        if sheet.row.command:
            menu.addAction("Copy command", lambda: QGuiApplication.clipboard().setText(sheet.row.command))
        super().add_row_actions(menu, key)
        menu.addSeparator()
        if any(not fold.open for fold in sheet.folds):
            menu.addAction("Expand", lambda: self.expand(key, True))
        if any(fold.open for fold in sheet.folds):
            menu.addAction("Collapse", lambda: self.expand(key, False))
        for button in sheet.buttons:
            menu.addAction(button.label, button.act)
        if links := list(dict.fromkeys(target for _, target in sheet.targets if isinstance(target, str))):
            listed = menu.addMenu("Links")  # the keyboard's way to them
            for address in links[:12]:
                add_link_actions(listed, address)
                listed.addSeparator()
        self.menu_opening.emit(menu, key)

    def paint_behind(self, painter: QPainter, key: int, sheet: Sheet) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        if key == self.current:
            top, height = sheet.row.above - 1, sheet.height - sheet.row.above - sheet.row.below + 2
            if height < 2 * self.strip.shaper.pitch:  # a wash over a tall row would be loud
                painter.setBrush(tint("accent", 0.07))
                painter.drawRoundedRect(QRectF(-5, top, self.strip.width + 10, height), 5, 5)
            painter.setBrush(theme().accent if self.hasFocus() else theme().muted)
            painter.drawRoundedRect(QRectF(-9, top + 1, 3, height - 2), 1.5, 1.5)
        for area, target in sheet.targets:
            if isinstance(target, Fold) and self.hovered == (key, target):
                painter.setBrush(tint("muted", 0.1))
                painter.drawRoundedRect(area, 5, 5)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() != QContextMenuEvent.Reason.Keyboard or not self.current:
            super().contextMenuEvent(event)
            return
        y = next((max(y, 0) for key, y, _ in self.strip.visible() if key == self.current), 0)
        self.open_menu(self.current, self.viewport().mapToGlobal(QPoint(self.left + 40, y + 20)))

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Reached by Tab, it must show that it has the focus, and have something to say."""
        super().focusInEvent(event)
        if not self.current and event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.set_current(max((key for key, _, _ in self.strip.visible()), default=0))
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self.current
        if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            super().keyPressEvent(event)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.selection = NOTHING  # or the next Shift would go on from where it was left
            self._step(down=key == Qt.Key.Key_Down)
        elif key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and current:
            self.expand(current, key == Qt.Key.Key_Right)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and current:
            self.set_folds(current, {fold.name: not fold.open for fold in self.strip.sheet(current).folds[:1]})
        else:
            super().keyPressEvent(event)

    def _step(self, *, down: bool) -> None:
        strip = self.strip
        shown = {key: (y, y + sheet.height) for key, y, sheet in strip.visible()}
        if not shown:
            return
        if self.current not in shown:
            self.set_current(min(shown) if down else max(shown))
            return
        top, bottom = shown[self.current]
        if unread := max(0, bottom - strip.height if down else -top):  # a tall row is read through first
            self.glide(min(unread, strip.height // 3) * (1 if down else -1))
        elif key := strip.rows.after(self.current) if down else strip.rows.before(self.current):
            self.set_current(key)
            if strip.sheet(key).height <= strip.height:
                self.bring_into_view(key)
            else:
                self.scroll_by(strip.height // 3 * (1 if down else -1))
        elif down:
            self.go_to_end()

    def _announce(self) -> None:
        spoken = self.strip.text(self.current)[:_SPOKEN] if self.current else ""
        if spoken and (folds := self.strip.sheet(self.current).folds):
            spoken += "\nExpanded" if folds[0].open else "\nCollapsed"
        if spoken and self.selection.within(self.current):
            spoken += "\nSelected"
        self.setAccessibleDescription(spoken)
        if spoken and QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, spoken))

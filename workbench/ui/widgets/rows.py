"""Draws the rows of the runs list, the plan tree and the list of files alike."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QTextLayout, QTextOption
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from workbench.ui.icons import icon
from workbench.ui.looks import Look
from workbench.ui.theme import theme, ui_font
from workbench.ui.widgets.text import SMALL

ROW = Qt.ItemDataRole.UserRole
Index = QModelIndex | QPersistentModelIndex
_LEFT, _RIGHT, _PAD, _INDENT = 36, 12, 6, 16


@dataclass(frozen=True)
class Row:
    title: str
    look: Look
    detail: str = ""
    depth: int = 0  # in a flat list: how far it hangs under the rows above
    unread: int = 0  # messages

    @property
    def spoken(self) -> str:
        unread = f"{self.unread:,} unread" if self.unread else ""
        return ", ".join(filter(None, (self.title, self.look.word, self.detail, unread)))


def dress(view: QAbstractItemView, name: str, title_lines: int = 1) -> None:
    view.setAccessibleName(name)
    view.setProperty("kind", "rows")
    view.setItemDelegate(_Delegate(view, title_lines))
    view.setMouseTracking(True)
    view.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def indent_of(view: QTreeView, index: Index) -> int:
    depth = int(view.rootIsDecorated())
    while (index := index.parent()).isValid():
        depth += 1
    return depth * view.indentation()


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: QAbstractItemView, title_lines: int) -> None:
        super().__init__(view)
        self._view, self._title_lines = view, title_lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        row: Row | None = index.data(ROW)
        lines = len(_wrap(row.title, ui_font(), self._room(index), self._title_lines)) if row else 1
        return QSize(
            60, QFontMetrics(ui_font()).height() * lines + QFontMetrics(ui_font(SMALL)).height() + 2 * _PAD + 4
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row: Row | None = index.data(ROW)
        if row is None:
            return
        colors, area, room = theme(), option.rect, self._room(index)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        focused = option.state & QStyle.StateFlag.State_HasFocus and option.state & _BY_KEYBOARD
        if selected or focused or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(colors.accent if focused else Qt.GlobalColor.transparent)
            painter.setBrush(colors.selection if selected else colors.raised)
            painter.drawRoundedRect(area.adjusted(5, 1, -5, -1), 6, 6)
        top = area.top() + _PAD + 1
        if row.depth:
            area = area.adjusted(row.depth * _INDENT, 0, 0, 0)
            room, stem = room - row.depth * _INDENT, area.left() + 20 - _INDENT
            painter.setPen(colors.faint)
            painter.drawPolyline([QPoint(stem, area.top()), QPoint(stem, top + 8), QPoint(area.left() + 10, top + 8)])
        left = area.left() + _LEFT
        icon(row.look.icon, colors.tone(row.look.tone)).paint(painter, QRect(area.left() + 12, top, 16, 16))
        badge = _badge(painter, row.unread, left + room, top) if row.unread else 0
        painter.setFont(ui_font())
        painter.setPen(colors.text)
        for line in _wrap(row.title, ui_font(), room - badge, self._title_lines):
            painter.drawText(left, top + painter.fontMetrics().ascent(), line)
            top += painter.fontMetrics().height()
        painter.setFont(ui_font(SMALL))
        metrics = painter.fontMetrics()
        baseline, used = top + 2 + metrics.ascent(), metrics.horizontalAdvance(row.look.word)
        painter.setPen(colors.tone(row.look.tone))
        painter.drawText(left, baseline, row.look.word)
        if row.detail:
            painter.setPen(colors.muted)
            detail = metrics.elidedText(f" · {row.detail}", Qt.TextElideMode.ElideRight, room - used)
            painter.drawText(left + used, baseline, detail)
        painter.restore()

    def _room(self, index: Index) -> int:
        width, view = self._view.viewport().width() - _LEFT - _RIGHT, self._view
        if isinstance(view, QTreeView):
            width -= indent_of(view, index)
        return max(40, width)


_BY_KEYBOARD = QStyle.StateFlag.State_KeyboardFocusChange


def _badge(painter: QPainter, unread: int, right: int, top: int) -> int:
    """Returns the room that it takes."""
    painter.setFont(ui_font(SMALL, bold=True))
    width = painter.fontMetrics().horizontalAdvance(str(unread))
    icon("mail", theme().accent).paint(painter, QRect(right - width - 17, top + 1, 14, 14))
    painter.setPen(theme().accent)
    painter.drawText(QRect(right - width, top, width + 1, 16), Qt.AlignmentFlag.AlignVCenter, str(unread))
    return width + 23


def _wrap(text: str, font: QFont, width: int, most: int) -> list[str]:
    lines: list[str] = []
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    while len(lines) < most - 1 and QFontMetrics(font).horizontalAdvance(text) > width:
        layout = QTextLayout(text, font)
        layout.setTextOption(option)
        layout.beginLayout()
        line = layout.createLine()
        line.setLineWidth(width)
        layout.endLayout()
        first = text.encode("utf-16-le")[: 2 * line.textLength()].decode("utf-16-le", "ignore")  # Qt counts so
        lines.append(first)
        text = text[len(first) :]
    return [*lines, QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, width)]

"""A searchable list of offers, as the palette and the list of shortcuts both show it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from workbench.ui.palette.offers import Offer
from workbench.ui.theme import LEAD, theme, ui_font
from workbench.ui.widgets.fields import line
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.rows import Index, dress
from workbench.ui.widgets.text import SMALL, Label

_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 10, Qt.Key.Key_PageUp: -10}


class Finder(QWidget):
    """The field keeps the focus, and its arrow keys move in the list."""

    def __init__(self, invitation: str, find: Callable[[str], list[Offer]]) -> None:
        super().__init__()
        self._find, self.offers = find, list[Offer]()
        self.field, self.list = line(invitation), QListWidget()
        self.none = Label("Nothing matches. Try fewer letters.", "quiet")
        self.none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.field.setAccessibleName(invitation)
        self.field.setFont(ui_font(LEAD))
        self.field.installEventFilter(self)
        dress(self.list, "Matches")
        self.list.setItemDelegate(_Delegate(self))
        self.list.setUniformItemSizes(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self.field, self.list, self.none, gap=6))
        self.setFocusProxy(self.field)
        self.field.textChanged.connect(self._show)
        self._show("")

    @property
    def chosen(self) -> Offer | None:
        return self.offers[self.list.currentRow()] if self.offers else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _STEPS:
            step, count = _STEPS[event.key()], max(1, len(self.offers))
            place = self.list.currentRow() + step
            self.list.setCurrentRow(place % count if abs(step) == 1 else min(max(0, place), count - 1))
            return True
        return False

    def _show(self, query: str) -> None:
        self.list.clear()
        self.offers = self._find(query)
        for offer in self.offers:
            spoken = (offer.title, offer.group, offer.aside, offer.keys, "" if offer.enabled else "not available")
            self.list.addItem(QListWidgetItem(", ".join(filter(None, spoken))))
        self.list.setCurrentRow(0)
        self.list.setVisible(bool(self.offers))
        self.none.setVisible(not self.offers)


class _Delegate(QStyledItemDelegate):
    def __init__(self, finder: Finder) -> None:
        super().__init__(finder.list)
        self._finder = finder

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(200, QFontMetrics(ui_font()).height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        offer, colors, area = self._finder.offers[index.row()], theme(), option.rect.adjusted(10, 0, -8, 0)
        quiet = colors.muted if offer.enabled else colors.faint
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.selection if option.state & QStyle.StateFlag.State_Selected else colors.raised)
            painter.drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 6, 6)
        painter.setFont(ui_font(SMALL))
        metrics = painter.fontMetrics()
        if offer.keys:
            width = metrics.horizontalAdvance(offer.keys) + 12
            cap = QRect(area.right() - width, area.top() + 5, width, area.height() - 10)
            painter.setPen(colors.border)
            painter.setBrush(colors.window)
            painter.drawRoundedRect(cap.toRectF().translated(0.5, 0.5), 4, 4)
            painter.setPen(quiet)
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, offer.keys)
            area.setRight(cap.left() - 8)
        painter.setPen(quiet)
        painter.drawText(area, _MIDDLE, offer.group)
        painter.drawText(area, _MIDDLE | Qt.AlignmentFlag.AlignRight, offer.aside)
        area.adjust(metrics.horizontalAdvance("Open run") + 14, 0, -metrics.horizontalAdvance(offer.aside) - 12, 0)
        painter.setFont(ui_font())
        painter.setPen(colors.text if offer.enabled else colors.faint)
        title = painter.fontMetrics().elidedText(offer.title, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, _MIDDLE, title)
        painter.restore()

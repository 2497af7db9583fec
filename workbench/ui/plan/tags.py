"""The tags under a node's row: next, whose it is, whether the manager knows, and what it comes after."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from workbench.client.describe import Tone
from workbench.core.plan import CLOSED, Node
from workbench.core.state import State
from workbench.ui.theme import theme, ui_font
from workbench.ui.widgets.rows import ROW, Index, indent_of

TAGS = ROW + 2
_MOST_SIZES = 2000
_SCALE, _LEFT, _RIGHT, _GAP, _PAD = 0.84, 35, 10, 3, 5


@dataclass(frozen=True)
class Tags:
    words: tuple[tuple[str, Tone], ...]

    @classmethod
    def of(cls, state: State, node: Node) -> "Tags":
        plan, words = state.plan, list[tuple[str, Tone]]()
        for point in state.config.breakpoints:
            if (point.kind, point.value) == ("node", node.id):
                words.append(("● Breakpoint", "bad") if point.enabled else ("○ Breakpoint off", "quiet"))
        if plan.first == node.id and plan.status(node.id) not in CLOSED:
            words.append(("Next", "person"))
        if node.pins:
            words.append(("Yours" if "added" in node.pins else "Edited", "person"))
        if node.person_edited > state.manager_saw:
            words.append(("Not seen yet", "attention"))
        waits = plan.waits_for(node.id) if plan.status(node.id) not in CLOSED else []
        if waits:
            words.append((f"Waits for {', '.join(dict.fromkeys(waits))}", "quiet"))
        if met := [other for other in node.after if other not in waits]:
            words.append((f"After {', '.join(met)}", "quiet"))
        return cls(tuple(words))

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.words]


class TaggedRows(QStyledItemDelegate):
    """Adds them to what the view's present delegate draws."""

    def __init__(self, view: QTreeView) -> None:
        super().__init__(view)
        self._view, self._rows = view, view.itemDelegate()
        self._sizes: dict[object, QSize] = {}

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        """Qt asks several times for each row in each layout."""
        room = (self._view.viewport().width(), indent_of(self._view, index), option.fontMetrics.height())
        if (key := (index.data(ROW), index.data(TAGS), room)) not in self._sizes:
            if len(self._sizes) > _MOST_SIZES:
                self._sizes.clear()
            places = self._places(index)
            self._sizes[key] = self._rows.sizeHint(option, index) + QSize(
                0, places[-1][0].bottom() + 4 if places else 0
            )
        return self._sizes[key]

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self._rows.paint(painter, option, index)
        if not (places := self._places(index)):
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(ui_font(_SCALE))
        for place, text, tone in places:
            area = place.translated(option.rect.left() + _LEFT, option.rect.bottom() - places[-1][0].bottom() - 7)
            ink = theme().tone(tone)
            painter.setPen(theme().tint(ink, 0.3))
            painter.setBrush(theme().tint(ink))
            painter.drawRoundedRect(area.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            painter.setPen(ink)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()

    def _places(self, index: Index) -> list[tuple[QRect, str, Tone]]:
        tags: Tags | None = index.data(TAGS)
        if not tags or not tags.words:
            return []
        room = max(60, self._view.viewport().width() - _LEFT - _RIGHT - indent_of(self._view, index))
        metrics, places, left, top = QFontMetrics(ui_font(_SCALE)), [], 0, 0
        for whole, tone in tags.words:
            text = metrics.elidedText(whole, Qt.TextElideMode.ElideRight, room - 2 * _PAD)
            width, height = metrics.horizontalAdvance(text) + 2 * _PAD, metrics.height() + 3
            if left and left + width > room:
                left, top = 0, top + height + _GAP
            places.append((QRect(left, top, width, height), text, tone))
            left += width + _GAP
        return places

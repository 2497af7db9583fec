"""Draws a hit: what happened, the words in their context, and where."""

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.client.history.search import Hit
from workbench.ui.theme import theme, ui_font
from workbench.ui.transcript.canvas.shaping import units
from workbench.ui.transcript.rows.safe import clean
from workbench.ui.widgets.rows import ROW, Index
from workbench.ui.widgets.text import SMALL

WHERE = Qt.ItemDataRole.UserRole + 1
_PAD, _SIDE, _SNIPPET_LINES = 5, 12, 2


class HitDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, QFontMetrics(ui_font(SMALL)).height() * (2 + _SNIPPET_LINES) + 2 * _PAD + 4)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hit: Hit = index.data(ROW)
        colors, area = theme(), option.rect.adjusted(_SIDE, _PAD, -_SIDE, -_PAD)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.selection if selected else colors.raised)
            painter.drawRoundedRect(option.rect.adjusted(5, 1, -5, -1), 6, 6)
        painter.setClipRect(area)
        top = area.top()
        for text, bold, ink in ((hit.title, True, colors.text), (index.data(WHERE), False, colors.muted)):
            painter.setFont(ui_font(SMALL, bold=bold))
            painter.setPen(ink)
            metrics = painter.fontMetrics()
            shown = metrics.elidedText(clean(text), Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area.left(), top + metrics.ascent(), shown)
            top += metrics.height() + 1
        painter.setPen(colors.text)
        _snippet(hit, area.width(), painter.fontMetrics().height()).draw(painter, QPointF(area.left(), top))
        painter.restore()


def _snippet(hit: Hit, width: int, pitch: int) -> QTextLayout:
    layout, option, marked = QTextLayout(clean(hit.snippet), ui_font(SMALL)), QTextOption(), QTextCharFormat()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    marked.setBackground(theme().found)
    ranges = []
    for ends in hit.marks:
        start, end = (units(hit.snippet[:at]) for at in ends)
        ranges.append(found := QTextLayout.FormatRange())
        found.start, found.length, found.format = start, end - start, marked
    layout.setFormats(ranges)
    layout.beginLayout()
    for number in range(_SNIPPET_LINES):
        if (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, number * pitch))
    layout.endLayout()
    return layout

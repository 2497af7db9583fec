"""Places a row's blocks on a sheet."""

from collections.abc import Sequence
from typing import assert_never

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPen

from workbench.ui.icons import icon
from workbench.ui.theme import theme
from workbench.ui.transcript.canvas import blocks as b
from workbench.ui.transcript.canvas.shaping import UNBOUNDED, Shaped, Shaper, colour, tint
from workbench.ui.transcript.canvas.sheet import Fill, Sheet, Text

INDENT = 22
_ICON = 14
_RADIUS = 6


def lay_out(row: b.Row, shaper: Shaper, width: int) -> Sheet:
    layout, left = _Layout(Sheet(row), shaper), INDENT if row.rail else 0
    sheet = layout.sheet
    sheet.height = max(1, layout.stack(row.blocks, left, row.above, width - left) + row.below)
    if row.rail:
        sheet.fills.append(Fill(QRectF(_ICON / 2 - 1, 0, 2, sheet.height), tint(row.rail, 0.35)))
    return sheet


class _Layout:
    """Each method places a block with its top left corner at (x, y), and returns the y below it."""

    def __init__(self, sheet: Sheet, shaper: Shaper) -> None:
        self.sheet, self.shaper = sheet, shaper
        self._marker = ""

    def stack(self, blocks: Sequence[b.Block], x: int, y: int, width: int) -> int:
        for index, block in enumerate(blocks):
            y = self._block(block, x, y + (block.gap if index else 0), width)
        return y

    def _block(self, block: b.Block, x: int, y: int, width: int) -> int:
        match block:
            case b.Head():
                return self._head(block, x, y, width)
            case b.Para():
                return self._text(self.shaper.shape(block.spans, width, block.scale), x, y)
            case b.Code():
                return self._code(block, x, y, width)
            case b.Table():
                return self._table(block, x, y, width)
            case b.Picture():
                return self._picture(block, x, y, width)
            case b.Button():
                label = self._label(b.Span(block.label, "accent"), x, y)
                self.sheet.targets.append((QRectF(x, y, label.width, label.height), block))
                return y + label.height
            case b.Item():
                return self._item(block, x, y, width)
            case b.Card():
                return self._card(block, x, y, width)
            case _:
                assert_never(block)

    def _text(self, shaped: Shaped, x: int, y: int, *, whole: b.Spans = (), joint: str = "\n", sign: str = "") -> int:
        self.sheet.texts.append(Text(shaped, x, y, b.plain(whole or shaped.spans), joint, self._marker + sign))
        self._marker = ""
        for span, place in shaped.marked:
            area = place.translated(x, y)
            if span.chip:
                self.sheet.fills.append(Fill(area.adjusted(-2, 1, 2, -1), tint("muted", 0.14), 4))
            if span.link:
                self.sheet.targets.append((area, span.link))
        return y + shaped.height

    def _label(self, span: b.Span, x: int, y: int, *, code: bool = False) -> Shaped:
        shaped = self.shaper.shape((span,), UNBOUNDED, 1.0, code)
        self.sheet.labels.append(Text(shaped, x, y, ""))
        return shaped

    def _icon(self, name: str, ink: b.Ink, x: int, y: int) -> None:
        area = QRect(x, y + (self.shaper.pitch - _ICON) // 2, _ICON, _ICON)
        self.sheet.images.append((area, icon(name, colour(ink))))

    def _head(self, head: b.Head, x: int, y: int, width: int) -> int:
        left, right, pitch = x, x + width, self.shaper.pitch
        if head.icon:
            self._icon(head.icon, head.ink, x, y + 1)
            left += INDENT
        if head.fold:
            left, right = (left, right - 18) if head.icon else (left + 16, right)
            chevron = "chevron-down" if head.fold.open else "chevron-right"
            self._icon(chevron, "muted", right + 4 if head.icon else x - 3, y + 1)
            self.sheet.targets.append((QRectF(x - 4, y, width + 8, pitch + 2), head.fold))
        aside = self.shaper.line(head.aside, width // 2)
        title = self.shaper.line(head.spans, right - left - aside.width - 12)
        self._text(title, left, y + 1, whole=head.spans)
        if head.aside:
            self._text(aside, right - aside.width, y + 1, whole=head.aside, joint="  ")
        if head.rule:
            start = left + title.width + 12
            line = QRectF(start, y + 1 + pitch // 2, max(0, right - aside.width - 12 - start), 1)
            self.sheet.fills.append(Fill(line, theme().border))
        return y + pitch + 2

    def _code(self, code: b.Code, x: int, y: int, width: int) -> int:
        top, frame, pad = y, len(self.sheet.fills), 6 if code.framed else 0
        y += pad
        for line in code.lines:
            numbers = round(self.shaper.cell * (len(line.numbers) + 1)) if line.numbers else 0
            left = 10 + numbers + (round(self.shaper.cell * 2) if line.sign else 0)
            shaped = self.shaper.shape(line.spans, width - left - 10, 1.0, True)
            if line.numbers:
                self._label(b.Span(line.numbers, "muted"), x + 8, y, code=True)
            if line.sign.strip():
                added = line.sign == "+"
                band = theme().diff_added if added else theme().diff_removed
                self.sheet.fills.append(Fill(QRectF(x, y, width, shaped.height), band))
                self._label(b.Span(line.sign, "good" if added else "bad"), x + 12 + numbers, y, code=True)
            y = self._text(shaped, x + left, y, sign=line.sign)
        if code.framed:
            self.sheet.fills.insert(frame, Fill(QRectF(x, top, width, y + pad - top), theme().code_background, _RADIUS))
        return y + pad

    def _table(self, table: b.Table, x: int, y: int, width: int) -> int:
        natural = [
            max(self.shaper.shape(cell, UNBOUNDED).width for cell in column) + 22
            for column in zip(*table.cells, strict=True)
        ]
        widths = _shares(natural, width)
        for line in table.cells:
            left, bottom = x, y
            for column, (cell, share) in enumerate(zip(line, widths, strict=True)):
                shaped = self.shaper.shape(cell, share - 20)
                push = share - 20 - shaped.width if column in table.right else 0
                bottom = max(bottom, self._text(shaped, left + push, y + 3, joint="\t" if column else "\n"))
                left += share
            y = bottom + 4
            self.sheet.fills.append(Fill(QRectF(x, y - 1, sum(widths) - 20, 1), theme().border))
        return y + 2

    def _picture(self, picture: b.Picture, x: int, y: int, width: int) -> int:
        size = picture.image.size()
        size = size.scaled(size.boundedTo(QRect(0, 0, width, 280).size()), Qt.AspectRatioMode.KeepAspectRatio)
        area = QRect(x + 1, y + 1, size.width(), size.height())
        self.sheet.fills.append(Fill(QRectF(area).adjusted(-1, -1, 1, 1), theme().border))
        self.sheet.images.append((area, picture.image))
        self.sheet.targets.append((QRectF(area), b.Button("Enlarge the image", picture.enlarge)))
        return y + size.height() + 2

    def _item(self, item: b.Item, x: int, y: int, width: int) -> int:
        indent = 14 if item.bar else INDENT
        if item.icon:
            self._icon(item.icon, item.ink, x, y)
        if item.marker:
            indent = max(18, self._label(b.Span(item.marker, item.ink), x + 2, y).width + 9)
            self._marker = f"{item.marker} "
        bottom = self.stack(item.blocks, x + indent, y, width - indent)
        if item.bar:
            self.sheet.fills.append(Fill(QRectF(x, y, 3, bottom - y), theme().border, 1.5))
        return bottom

    def _card(self, card: b.Card, x: int, y: int, width: int) -> int:
        frame = len(self.sheet.fills)
        bottom = self.stack(card.blocks, x + 12, y + 7, width - 24) + 9
        outline = QPen(tint(card.ink, 0.7 if card.dashed else 0.35), 1)
        if card.dashed:
            outline.setDashPattern([4, 3])
        area = QRectF(x + 0.5, y + 0.5, width - 1, bottom - y - 1)
        self.sheet.fills.insert(frame, Fill(area, tint(card.ink, 0.05), _RADIUS + 1, outline))
        return bottom


def _shares(natural: list[int], room: int) -> list[int]:
    """Narrow columns get what they need, and the wide ones share the rest."""
    shares = list(natural)
    for done, column in enumerate(sorted(range(len(natural)), key=natural.__getitem__)):
        shares[column] = min(natural[column], room // (len(natural) - done))
        room -= shares[column]
    return shares

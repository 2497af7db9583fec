"""Spans into lines of glyphs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QTextCharFormat, QTextLayout, QTextOption

from workbench.ui.theme import faded, mono_font, theme
from workbench.ui.transcript.canvas.blocks import Ink, Span, Spans, plain

UNBOUNDED = 1_000_000
_REMEMBERED = 700  # paragraphs; a reply that streams shapes only its last one anew


def colour(ink: Ink) -> QColor:
    found: QColor = getattr(theme(), ink)
    return found


def tint(ink: Ink, strength: float) -> QColor:
    """Translucent, so that it shows on a card or a diff's band too."""
    return faded(colour(ink), strength)


def units(text: str) -> int:
    """Qt counts text in UTF-16."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2


def between(text: str, start: int, end: int | None) -> str:
    return text.encode("utf-16-le", "replace")[start * 2 : None if end is None else end * 2].decode(
        "utf-16-le", "ignore"
    )


@dataclass(frozen=True)
class Shaped:
    layout: QTextLayout
    spans: Spans
    pitch: int
    width: int
    height: int
    length: int

    def offset_at(self, x: float, y: float) -> int:
        number = min(max(int(y // self.pitch), 0), self.layout.lineCount() - 1)
        return self.layout.lineAt(number).xToCursor(x)

    def rectangles(self, start: int, end: int) -> Iterator[QRectF]:
        first = self.layout.lineForTextPosition(start)
        for number in range(first.lineNumber() if first.isValid() else 0, self.layout.lineCount()):
            line = self.layout.lineAt(number)
            if line.textStart() >= end:
                return
            edges = max(start, line.textStart()), min(end, line.textStart() + line.textLength())
            left, right = sorted(line.cursorToX(edge)[0] for edge in edges)  # type: ignore[index]
            yield QRectF(left, number * self.pitch, right - left, self.pitch)

    @cached_property
    def marked(self) -> list[tuple[Span, QRectF]]:
        """Where its chips and links are."""
        start, found = 0, list[tuple[Span, QRectF]]()
        for span in self.spans:
            end = start + units(span.text)
            if span.chip or span.link:
                found += [(span, rectangle) for rectangle in self.rectangles(start, end)]
            start = end
        return found


class Shaper:
    """For one font and one theme."""

    def __init__(self, font: QFont) -> None:
        self._font, self._mono = font, mono_font()
        self.cell = QFontMetricsF(self._mono).horizontalAdvance("0")
        self.pitch = round(QFontMetricsF(font).height() * 1.3)
        self.shape = lru_cache(_REMEMBERED)(self._shape)
        self._format = lru_cache(None)(self._new_format)

    def line(self, spans: Spans, width: int) -> Shaped:
        """One line, which ends in an ellipsis if it is too long."""
        whole = self.shape(spans, UNBOUNDED)
        if whole.width <= width:
            return whole
        room, kept = whole.offset_at(width - self.pitch, 0), []
        for span in spans:
            if units(span.text) >= room:
                kept.append(span._replace(text=f"{between(span.text, 0, room)}…"))
                break
            kept.append(span)
            room -= units(span.text)
        return self.shape(tuple(kept), UNBOUNDED)

    def _shape(self, spans: Spans, width: int, scale: float = 1.0, code: bool = False) -> Shaped:
        font = _scaled(self._mono if code else self._font, scale)
        metrics = QFontMetricsF(font)
        pitch = round(metrics.height() * (1.22 if code else 1.3))
        baseline = round((pitch - metrics.height()) / 2 + metrics.ascent())
        layout = QTextLayout(plain(spans).replace("\n", "\u2028"), font)
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        option.setTabStopDistance(self.cell * 4)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        ranges, start = [], 0
        for span, roomy in _with_room_for_chips(spans):
            styled = QTextLayout.FormatRange()
            styled.start, styled.length = start, units(span.text)
            styled.format = self._format(span._replace(text="", link=span.link and "link"), scale, code, roomy)
            ranges.append(styled)
            start += styled.length
        layout.setFormats(ranges)
        layout.beginLayout()
        height, widest = 0, 0.0
        while (line := layout.createLine()).isValid():
            line.setLineWidth(max(width, 2 * pitch))
            line.setPosition(QPointF(0, height + baseline - line.ascent()))
            height, widest = height + pitch, max(widest, line.naturalTextWidth())
        layout.endLayout()
        return Shaped(layout, spans, pitch, math.ceil(widest), height, start)

    def _new_format(self, span: Span, scale: float, code: bool, roomy: bool) -> QTextCharFormat:
        font = _scaled(self._mono if span.mono or code else self._font, scale)
        font.setWeight(QFont.Weight.DemiBold if span.bold else QFont.Weight.Normal)
        font.setItalic(span.italic)
        font.setStrikeOut(span.strike)
        font.setUnderline(bool(span.link))
        font.setWordSpacing(2.5 if roomy else 0)
        style = QTextCharFormat()
        style.setFont(font)
        style.setForeground(colour(span.ink))
        return style


def _with_room_for_chips(spans: Spans) -> Iterator[tuple[Span, bool]]:
    """A chip's background reaches into the spaces beside it, so those are set apart to be widened."""
    for index, span in enumerate(spans):
        text = span.text
        if index and spans[index - 1].chip and text.startswith(" "):
            yield span._replace(text=" "), True
            text = text[1:]
        before_chip = index + 1 < len(spans) and spans[index + 1].chip and text.endswith(" ")
        yield span._replace(text=text[:-1] if before_chip else text), False
        if before_chip:
            yield span._replace(text=" "), True


def _scaled(font: QFont, scale: float) -> QFont:
    scaled = QFont(font)
    if font.pointSizeF() > 0:
        scaled.setPointSizeF(font.pointSizeF() * scale)
    else:
        scaled.setPixelSize(round(font.pixelSize() * scale))
    return scaled

"""Icons, pills and bars."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLayout, QSizePolicy, QWidget

from workbench.ui.icons import icon
from workbench.ui.theme import theme
from workbench.ui.widgets.layout import restyle, row
from workbench.ui.widgets.text import SMALL, Label

if TYPE_CHECKING:  # the first paint does not wait for the client
    from workbench.client.describe import Tone
    from workbench.core.messages import Role

Ink: TypeAlias = "Tone | Role"


class Glyph(QWidget):
    def __init__(self, name: str, ink: Ink = "plain", size: int = 16) -> None:
        super().__init__()
        self.name, self._ink = name, ink
        self.setFixedSize(size, size)

    def change(self, name: str, ink: Ink) -> None:
        self.name, self._ink = name, ink
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(self.name, color_of(self._ink), self.width()).paint(painter, QRect(0, 0, self.width(), self.height()))


def color_of(ink: Ink) -> QColor:
    match ink:
        case "manager" | "executor" | "auditor":
            return theme().role(ink)
        case _:
            return theme().tone(ink)


def beside(glyph: Glyph, content: QWidget | QLayout, gap: int = 8) -> QHBoxLayout:
    """The icon stands by the first line."""
    layout = row(glyph, content, gap=gap, grow=content)
    layout.setAlignment(glyph, Qt.AlignmentFlag.AlignTop)
    return layout


class Pill(Label):
    def __init__(self, text: str = "", tone: Tone = "quiet") -> None:
        super().__init__(text, tone, SMALL)
        self.setProperty("kind", "pill")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def say(self, text: str, tone: Tone) -> None:
        super().say(text, tone)
        restyle(self, "wash", tone)


class Bar(QWidget):
    """Shares of a whole, side by side."""

    def __init__(self, height: int = 5) -> None:
        super().__init__()
        self.shares: Sequence[tuple[float, Ink]] = ()
        self.setFixedHeight(height)

    def fill(self, shares: Sequence[tuple[float, Ink]]) -> None:
        self.shares = shares
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        outline, left = QPainterPath(), 0.0
        outline.addRoundedRect(QRectF(self.rect()), self.height() / 2, self.height() / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, theme().border)
            for share, ink in self.shares:
                width = max(2.0, share * self.width()) if share > 0 else 0.0
                part = QPainterPath()
                part.addRect(left, 0, width, self.height())
                painter.fillPath(outline.intersected(part), color_of(ink))
                left += width

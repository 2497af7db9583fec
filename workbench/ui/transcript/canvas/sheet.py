"""A row once it is laid out: what to paint, and what lies under the pointer."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPen

from workbench.ui.theme import theme
from workbench.ui.transcript.canvas.blocks import Button, Fold, Row
from workbench.ui.transcript.canvas.shaping import Shaped, between

Caret = tuple[int, int]  # a text's index in its sheet, and an offset in that text
START: Caret = (0, 0)
END: Caret = (2**30, 0)
Target = Fold | Button | str  # a string is a link's address


@dataclass(frozen=True)
class Text:
    shaped: Shaped
    x: int
    y: int
    whole: str  # what a copy holds, though the line may show an ellipsis
    joint: str = "\n"  # between the text before and this one, in a copy
    prefix: str = ""  # a list's marker or a diff's sign


@dataclass(frozen=True)
class Fill:
    area: QRectF
    colour: QColor
    radius: float = 0
    outline: QPen | None = None


@dataclass
class Sheet:
    row: Row
    height: int = 0
    fills: list[Fill] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    labels: list[Text] = field(default_factory=list)  # these cannot be selected
    images: list[tuple[QRect, QIcon | QImage]] = field(default_factory=list)
    targets: list[tuple[QRectF, Target]] = field(default_factory=list)

    @property
    def folds(self) -> list[Fold]:
        return [target for _, target in self.targets if isinstance(target, Fold)]

    @property
    def buttons(self) -> list[Button]:
        return [target for _, target in self.targets if isinstance(target, Button)]

    def target_at(self, point: QPointF) -> Target | None:
        return next((target for area, target in self.targets if area.contains(point)), None)

    def caret_at(self, point: QPointF) -> Caret:
        def distance(text: Text) -> tuple[float, float]:
            down = max(text.y - point.y(), point.y() - text.y - text.shaped.height + 1, 0)
            return down, max(text.x - point.x(), point.x() - text.x - text.shaped.width, 0)

        if not self.texts:
            return START
        index, text = min(enumerate(self.texts), key=lambda pair: distance(pair[1]))
        return index, text.shaped.offset_at(point.x() - text.x, point.y() - text.y)

    def copy(self, start: Caret, end: Caret) -> str:
        parts: list[str] = []
        for index, text in enumerate(self.texts):
            if start[0] <= index <= end[0]:
                first, last = _covered(index, text, start, end)
                piece = between(text.whole, first, None if last >= text.shaped.length else last)
                whole_line = first == 0 and start[0] != end[0]
                parts += [text.joint if parts else "", text.prefix if whole_line else "", piece]
        return "".join(parts)

    def paint(self, painter: QPainter, top: int, bottom: int, selected: tuple[Caret, Caret] | None) -> None:
        """Only what lies between `top` and `bottom`, since a row may be many screens tall."""
        for fill in self.fills:
            if fill.area.bottom() >= top and fill.area.top() <= bottom:
                painter.setPen(fill.outline or Qt.PenStyle.NoPen)
                painter.setBrush(fill.colour)
                painter.drawRoundedRect(fill.area, fill.radius, fill.radius)
        for area, image in self.images:
            if isinstance(image, QIcon):
                image.paint(painter, area)
            else:
                painter.drawImage(area, image)
        painter.setPen(theme().text)
        for index, text in enumerate((*self.texts, *self.labels)):
            if text.y > bottom or text.y + text.shaped.height < top:
                continue
            if selected and index < len(self.texts) and selected[0][0] <= index <= selected[1][0]:
                for run in text.shaped.rectangles(*_covered(index, text, *selected)):
                    painter.fillRect(run.translated(text.x, text.y).toRect(), theme().highlight)
            text.shaped.layout.draw(painter, QPointF(text.x, text.y))


def _covered(index: int, text: Text, start: Caret, end: Caret) -> tuple[int, int]:
    return start[1] if index == start[0] else 0, end[1] if index == end[0] else text.shaped.length

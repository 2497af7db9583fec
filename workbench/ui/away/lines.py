"""The card's lines. Each is a link."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from workbench.client.describe import Tone
from workbench.client.history.recap import Group, Item
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Label, Prose, tip

_PADDING = 12


class Link(Button):
    """It gives way when room is short."""

    def __init__(self, text: str, follow: Callable[[], object], name: str = "") -> None:
        super().__init__(text, follow, "link")
        self._whole = text
        self.setAccessibleName(name or text)
        self.setToolTip(tip(name or text))

    def say(self, text: str) -> None:
        self._whole = text
        self.setText(text)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._whole) + _PADDING, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(min(50, self.sizeHint().width()), self.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        shown = self.fontMetrics().elidedText(self._whole, Qt.TextElideMode.ElideRight, self.width() - _PADDING + 2)
        QPushButton.setText(self, shown.replace("&", "&&"))


class Section(QWidget):
    """A heading and its newest item. The others unfold."""

    def __init__(self, glyph: str, tone: Tone, heading: str, group: Group, follow: Callable[[Item], None]) -> None:
        super().__init__()
        self.heading = Label(heading, tone, bold=True)
        self._group, self._follow = group, follow
        self._rest: QWidget | None = None
        self.links: list[Link] = []
        self._more = f"{group.total - 1:,} more"
        self.more = Link(self._more, self._toggle, f"{self._more}: {heading}")
        self.more.setFont(ui_font(SMALL))
        self._items = column(row(self._line(group.latest[0]), None, self.more, gap=4), gap=0)
        head = row(Glyph(glyph, tone, 14), self.heading, gap=8, margins=(1, 2, 0, 0))
        self.setLayout(row(column(head, None, gap=0), self._items, gap=6, grow=self._items))
        self.links.append(self.more)
        self.more.setVisible(group.total > 1)

    def _line(self, item: Item) -> QWidget:
        name = f"{self.heading.text()}: {item.text}" + f" ({item.note})" * bool(item.note)
        link, line = Link(item.text, partial(self._follow, item), name), QWidget()
        link.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.links.append(link)
        line.setLayout(row(link, *([Label(item.note, "quiet", SMALL)] if item.note else []), None, gap=4))
        return line

    def _toggle(self) -> None:
        unfold = self._rest is None or self._rest.isHidden()
        if self._rest is None:
            self._rest, lines = QWidget(), [self._line(item) for item in self._group.latest[1:]]
            if earlier := self._group.total - len(self._group.latest):
                lines.append(Prose(f"And {earlier:,} before these, marked on the timeline.", "quiet", ui_font(SMALL)))
            self._rest.setLayout(column(*lines, gap=0))
            self._items.addWidget(self._rest)
            for first, second in pairwise(self.links[1:]):
                QWidget.setTabOrder(first, second)
        self._rest.setVisible(unfold)
        self.more.say("Fewer" if unfold else self._more)

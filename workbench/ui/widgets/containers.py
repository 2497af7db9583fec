"""Scrolling columns, and a section that folds away."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QSplitter, QTabWidget, QWidget

from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import Margins, Part, boxed, column, row


class Scroller(QScrollArea):
    def __init__(self, *parts: Part, gap: int = 8, margins: Margins = (10, 10, 10, 10)) -> None:
        super().__init__()
        self._body = boxed(column(*parts, None, gap=gap, margins=margins), "clear")
        self._anchor: tuple[QWidget, int] | None = None
        self._candidates: Callable[[], Sequence[QWidget]] = tuple
        self._returning = False
        self.setProperty("kind", "clear")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # its ring is for the keyboard
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(self._body)
        self.verticalScrollBar().valueChanged.connect(self._take_anchor)
        self.verticalScrollBar().rangeChanged.connect(self._return_to_anchor)

    def hold_on(self, candidates: Callable[[], Sequence[QWidget]]) -> None:
        """The first of them that begins in view keeps its place on the screen, unless the view is at the top."""
        self._candidates = candidates

    def to_top(self) -> None:
        self.verticalScrollBar().setValue(0)
        self._take_anchor()

    def showEvent(self, event: QShowEvent) -> None:
        """Tab stops here, so it takes the name of what it is part of."""
        super().showEvent(event)
        holder = self.parentWidget()
        while holder and not self.accessibleName():
            self.setAccessibleName(holder.accessibleName() or holder.windowTitle())
            holder = holder.parentWidget()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        anchor = getattr(self, "_anchor", None)
        if anchor and watched is anchor[0] and event.type() == QEvent.Type.Move:
            self._return_to_anchor()
        return super().eventFilter(watched, event)

    def _take_anchor(self) -> None:
        """At the scroll itself, since any later layout may already have moved things."""
        if self._returning:
            return
        if self._anchor:
            self._anchor[0].removeEventFilter(self)
        top, candidates, self._anchor = self.verticalScrollBar().value(), self._candidates(), None
        if top and candidates:
            widget = next((each for each in candidates if each.y() >= top), candidates[-1])
            self._anchor = widget, widget.y() - top
            widget.installEventFilter(self)

    def _return_to_anchor(self) -> None:
        if self._anchor:
            self._returning = True
            self.verticalScrollBar().setValue(self._anchor[0].y() - self._anchor[1])
            self._returning = False


class Fitted(QScrollArea):
    """As tall as what it holds. It scrolls past `most` pixels, or when room is short.

    `slack` is how much taller the body would like to be than it has to be.
    """

    def __init__(self, body: QWidget, most: int, slack: Callable[[], int] = lambda: 0) -> None:
        super().__init__()
        self._body, self._most, self._slack = body, most, slack
        body.setProperty("kind", "clear")
        self.setProperty("kind", "clear")
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setWidget(body)

    def sizeHint(self) -> QSize:
        wrapped = self._body.heightForWidth(self.viewport().width())
        return QSize(
            200, min(self._most, self._slack() + (wrapped if wrapped >= 0 else self._body.sizeHint().height()))
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(120, min(60, self.sizeHint().height()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)


class Tabs(QTabWidget):
    """It gives way to what stands under it, whatever wrapped text its pages hold."""

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), self.minimumHeight())


class Fold(QWidget):
    """`content` is called when it is first opened."""

    def __init__(self, title: str, content: Callable[[], QWidget], *aside: QWidget) -> None:
        super().__init__()
        self._content = content
        self._body: QWidget | None = None
        self.header = Button(title, lambda: self.set_open(not self.is_open), "flat", "chevron-right")
        self.header.setMinimumWidth(40)
        self._layout = column(row(self.header, *aside, None), gap=6)
        self.setLayout(self._layout)

    @property
    def is_open(self) -> bool:
        return self._body is not None and not self._body.isHidden()

    def set_open(self, wanted: bool) -> None:
        if self._body is None:
            self._body = self._content()
            self._layout.addWidget(self._body)
        self._body.setVisible(wanted)
        self.header.set_glyph("chevron-down" if wanted else "chevron-right")


def split(direction: Qt.Orientation, *parts: QWidget, sizes: list[int], grow: QWidget) -> QSplitter:
    splitter = QSplitter(direction)
    splitter.setHandleWidth(1)
    splitter.setChildrenCollapsible(False)
    for index, part in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, int(part is grow))
    splitter.setSizes(sizes)
    return splitter

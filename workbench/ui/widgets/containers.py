"""Scrolling columns, and a section that folds away."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QSplitter, QWidget

from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import Margins, Part, boxed, column, row


class Scroller(QScrollArea):
    def __init__(self, *parts: Part, gap: int = 8, margins: Margins = (10, 10, 10, 10)) -> None:
        super().__init__()
        self._body = boxed(column(*parts, None, gap=gap, margins=margins), "clear")
        self._anchor: tuple[QWidget, int] | None = None
        self.setProperty("kind", "clear")
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(self._body)
        self.verticalScrollBar().actionTriggered.connect(self._let_go)
        self.verticalScrollBar().rangeChanged.connect(self._return_to_anchor)

    def hold_on(self, widget: QWidget) -> None:
        """Keeps `widget` where it is on the screen until somebody scrolls, unless the view is at the top."""
        if (scrolled := self.verticalScrollBar().value()) and self._anchor is None:
            self._anchor = widget, widget.y() - scrolled
            widget.installEventFilter(self)

    def to_top(self) -> None:
        self._let_go()
        self.verticalScrollBar().setValue(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        anchor = getattr(self, "_anchor", None)
        if anchor and event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            QTimer.singleShot(0, self, self._return_to_anchor)
            self._return_to_anchor()
        return super().eventFilter(watched, event)

    def _return_to_anchor(self) -> None:
        if self._anchor:
            self.verticalScrollBar().setValue(self._anchor[0].y() - self._anchor[1])

    def focusNextPrevChild(self, forward: bool, /) -> bool:
        self._let_go()  # Tab scrolls too
        return super().focusNextPrevChild(forward)

    def _let_go(self) -> None:
        if self._anchor:
            self._anchor[0].removeEventFilter(self)
        self._anchor = None


class Fitted(QScrollArea):
    """As tall as what it holds. It scrolls past `most` pixels, or when room is short."""

    def __init__(self, body: QWidget, most: int) -> None:
        super().__init__()
        self._body, self._most = body, most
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
        return QSize(200, min(self._most, wrapped if wrapped >= 0 else self._body.sizeHint().height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(120, min(60, self.sizeHint().height()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)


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

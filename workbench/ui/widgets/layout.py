"""Layouts in a line of code."""

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QVBoxLayout, QWidget

Part = QWidget | QLayout | None  # None takes the room that is left
Margins = tuple[int, int, int, int]  # left, top, right, bottom
_NONE = (0, 0, 0, 0)
_DEEPEST = 10


def row(*parts: Part, gap: int = 8, margins: Margins = _NONE, grow: Part = None) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, gap, margins, grow)
    return layout


def column(*parts: Part, gap: int = 8, margins: Margins = _NONE, grow: Part = None) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, gap, margins, grow)
    return layout


def boxed(layout: QLayout, kind: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("kind", kind)
    frame.setLayout(layout)
    return frame


def rule(*, upright: bool = False) -> QFrame:
    line = QFrame()
    line.setProperty("kind", "rule")
    (line.setFixedWidth if upright else line.setFixedHeight)(1)
    return line


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)
        elif inner := item.layout():
            empty(inner)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Sets a property that the style sheet reads."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def finish_layouts(*outer: QWidget) -> None:
    """Left alone, a change of size climbs a level at each turn of the loop, and the window is painted after each.

    The `outer` widgets, innermost first, are laid out once rather than for each change that reaches them.
    """
    layouts = [layout for widget in outer if (layout := widget.layout())]
    for layout in layouts:
        layout.setEnabled(False)
    _send_layout_requests()
    for layout in layouts:
        layout.setEnabled(True)
        layout.activate()
    _send_layout_requests()


def _send_layout_requests() -> None:
    for _ in range(_DEEPEST):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margins: Margins, grow: Part) -> None:
    layout.setSpacing(gap)
    layout.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, int(part is grow))
        else:
            layout.addLayout(part, int(part is grow))

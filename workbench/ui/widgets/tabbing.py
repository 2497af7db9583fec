"""Qt puts a control that is made later at the end of its window's Tab order, wherever it stands."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget


def tab_after(anchor: QWidget, *parts: QWidget | QLayout) -> None:
    """Their controls follow `anchor`, in the order of their layouts. It must take the focus, if only by a click."""
    for first, second in pairwise([anchor, *(control for part in parts for control in _controls(part))]):
        QWidget.setTabOrder(first, second)


def _controls(part: QWidget | QLayout) -> Iterator[QWidget]:
    if isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            if (inner := item.widget() or item.layout()) is not None:
                yield from _controls(inner)
    elif part.focusPolicy().value & Qt.FocusPolicy.TabFocus.value:
        yield part
    elif isinstance(part, QScrollArea) and (body := part.widget()) is not None:
        yield from _controls(body)
    elif (layout := part.layout()) is not None:
        yield from _controls(layout)

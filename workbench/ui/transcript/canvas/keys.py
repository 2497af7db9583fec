"""Selecting whole rows with Shift and the keys that move."""

from PySide6.QtCore import Qt

from workbench.ui.transcript.canvas.selection import Point, Selection
from workbench.ui.transcript.canvas.sheet import END, START
from workbench.ui.transcript.canvas.strip import Place, Strip

DOWNWARDS: dict[int, bool] = {
    **dict.fromkeys((Qt.Key.Key_Down, Qt.Key.Key_PageDown, Qt.Key.Key_End), True),
    **dict.fromkeys((Qt.Key.Key_Up, Qt.Key.Key_PageUp, Qt.Key.Key_Home), False),
}


def extended(strip: Strip, selection: Selection, start: int, key: int) -> Selection:
    """With nothing selected, it begins at the row `start`, and an arrow first takes just that row."""
    down, rows = DOWNWARDS[key], strip.rows
    anchor, head = (selection.anchor, selection.head) if selection else (Point(start, START if down else END),) * 2
    row = strip.nearest(head.key) or start
    if key in (Qt.Key.Key_Home, Qt.Key.Key_End):
        row = strip.nearest(rows.last if down else 1) or row
    elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
        row = strip.moved(Place(row), max(strip.height, strip.sheet(row).height) if down else -strip.height).key
    elif (head > anchor) != down and row != anchor.key:  # it shrinks by a row
        return Selection(anchor, Point((rows.after if down else rows.before)(row) or row, START if down else END))
    elif head.caret == (END if down else START):
        row = (rows.after if down else rows.before)(row) or row
    if row != anchor.key and (row > anchor.key) != down:
        return Selection(anchor, Point(row, START if down else END))
    return Selection(anchor, Point(row, END if down else START))

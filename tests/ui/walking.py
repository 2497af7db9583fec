"""What any window owes a person who uses a keyboard or a screen reader."""

from itertools import pairwise

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

_CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit)
_WHOLES = (QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QTabBar)  # they speak for their parts


def controls(window):
    return [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, _CONTROLS)
        and each.isVisible()
        and each.window() is window
        and not isinstance(each, QHeaderView)
        and not isinstance(each.parent(), _WHOLES)
    ]


def spoken(control):
    return control.accessibleName() or QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)


def tab_stops(window):
    stops, each = [], window.nextInFocusChain()
    while each is not window:
        tabbed = each.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
        if tabbed and each.isVisible() and each.isEnabled() and each.window() is window and not each.focusProxy():
            stops.append(each)
        each = each.nextInFocusChain()
    return stops


def faults(window):
    """Controls without a name, those that Tab skips, and steps of Tab that go back up a column or along a line."""
    stops, found = tab_stops(window), []
    for control in controls(window):
        if not (control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())):
            found.append(f"no name: {type(control).__name__} in {type(control.parent()).__name__}")
        if control.isEnabled() and control not in stops:
            found.append(f"Tab skips: {spoken(control)}")
    placed = [each for each in stops if isinstance(each, _CONTROLS)]
    for first, second in pairwise(placed):
        a, b = (QRect(each.mapTo(window, QPoint()), each.size()) for each in (first, second))
        upwards = b.bottom() < a.top() and b.left() <= a.right()
        leftwards = b.right() < a.left() and abs(b.center().y() - a.center().y()) < 8
        if (upwards or leftwards) and not first.visibleRegion().isEmpty():
            found.append(f"Tab goes back: from {spoken(first)} to {spoken(second)}")
    return found

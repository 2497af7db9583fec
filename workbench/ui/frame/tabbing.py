"""Tab takes the panels in reading order. Qt's own order is that in which their controls were made."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def next_stop(focus: QWidget, panels: Sequence[QWidget], *, forward: bool) -> QWidget | None:
    """Within a panel Qt's order holds. `focus` may have just been hidden or disabled."""

    def place(widget: QWidget) -> int:
        holders = (at for at, panel in enumerate(panels) if panel is widget or panel.isAncestorOf(widget))
        return next(holders, len(panels))

    stops = sorted((each for each in _chain(focus.window()) if each is focus or _is_stop(each)), key=place)
    if focus not in stops or len(stops) == 1:
        return None
    return stops[(stops.index(focus) + (1 if forward else -1)) % len(stops)]


def _chain(window: QWidget) -> Iterator[QWidget]:
    each = window.nextInFocusChain()
    while each is not None and each is not window:
        if window.isAncestorOf(each):  # not a dialog's, nor a floating dock's
            yield each
        each = each.nextInFocusChain()


def _is_stop(widget: QWidget) -> bool:
    tabbed = widget.isVisible() and widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    return bool(tabbed) and widget.isEnabled() and widget.focusProxy() is None

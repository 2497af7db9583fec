"""F6 and Shift+F6 move between the panels, and a ring shows which one has the keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QAbstractItemView, QAbstractScrollArea, QAbstractSlider, QApplication, QLineEdit, QWidget

from workbench.ui.actions import Actions
from workbench.ui.theme import theme

_THICK = 2
_MAIN_PARTS = (QAbstractItemView, QAbstractScrollArea, QAbstractSlider)


class Ring(QWidget):
    """Only its line lies over the panel, so that what scrolls inside does not repaint it."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.around: QWidget | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def surround(self, panel: QWidget | None) -> None:
        if self.around:
            self.around.removeEventFilter(self)
        self.around = panel
        if panel:
            self.setParent(panel.window())  # a splitter or a stack would take a child for a page
            panel.installEventFilter(self)
            self._follow(panel)
            self.raise_()
        self.setVisible(panel is not None)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(watched, QWidget) and event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self._follow(watched)
        elif event.type() == QEvent.Type.Hide:
            self.hide()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(theme().accent, 2 * _THICK))
            painter.drawRect(self.rect())

    def _follow(self, panel: QWidget) -> None:
        self.setGeometry(panel.rect().translated(panel.mapTo(panel.window(), panel.rect().topLeft())))
        self.setMask(QRegion(self.rect()) - QRegion(self.rect().adjusted(_THICK, _THICK, -_THICK, -_THICK)))


class Circuit(QObject):
    def __init__(self, window: QWidget, actions: Actions, panels: Callable[[], list[QWidget]]) -> None:
        super().__init__(window)
        self._window, self._panels, self.ring = window, panels, Ring(window)
        self._by_keyboard = False
        actions.bind({"next_panel": partial(self._move, 1), "previous_panel": partial(self._move, -1)})
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_moved)

    def _move(self, way: int) -> None:
        stops = [(panel, part) for panel in self._panels() if panel.isVisible() and (part := main_part(panel))]
        if not stops:
            return
        focus = QApplication.focusWidget() or self._window.focusWidget()
        here = next((place for place, (panel, _) in enumerate(stops) if focus and _holds(panel, focus)), None)
        panel, part = stops[(min(0, way) if here is None else here + way) % len(stops)]
        panel.raise_()  # which turns to a tabbed dock
        panel.activateWindow()
        panel.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        part.setFocus(Qt.FocusReason.TabFocusReason)
        self._by_keyboard = True
        self.ring.surround(panel)

    def _focus_moved(self, _: QWidget | None, focus: QWidget | None) -> None:
        """The ring follows the keyboard, and a click puts it away."""
        if self._by_keyboard and focus:
            self._by_keyboard = QApplication.mouseButtons() == Qt.MouseButton.NoButton
            self.ring.surround(next((p for p in self._panels() if self._by_keyboard and _holds(p, focus)), None))


def _holds(panel: QWidget, widget: QWidget) -> bool:
    return panel is widget or panel.isAncestorOf(widget)


def main_part(panel: QWidget) -> QWidget | None:
    """Its list, text or track, rather than the buttons around that."""
    parts = [
        part
        for part in (panel, *panel.findChildren(QWidget))
        if part.focusPolicy() & Qt.FocusPolicy.TabFocus and part.isEnabled() and part.isVisible()
    ]
    typed = [part for part in parts if isinstance(part, QLineEdit) and panel.objectName() == "search"]
    return next(iter([*typed, *(part for part in parts if isinstance(part, _MAIN_PARTS)), *parts]), None)

"""One side panel that can be moved, tabbed, floated and closed."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDockWidget, QFrame, QHBoxLayout, QLabel, QLayout, QSizePolicy, QWidget

from workbench.ui.theme import theme
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import caption

Area = Qt.DockWidgetArea


class TitleBar(QFrame):
    """Without a heading it is a grip at the side, for a panel that has no height to spare."""

    def __init__(self, heading: QLayout | None, menu: Button) -> None:
        super().__init__()
        self._upright = heading is None
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        menu.setFixedSize(20, 22)
        if heading is None:
            self.setLayout(column(menu, None, margins=(2, 5, 0, 0)))
        else:
            self.setLayout(row(heading, menu, gap=2, margins=(14, 4, 4, 2), grow=heading))

    def sizeHint(self) -> QSize:
        return QSize(22, 32) if self._upright else QSize(120, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Dock(QDockWidget):
    dismissed = Signal()  # by the person, unlike `hide`
    menu_wanted = Signal()

    def __init__(self, title: str, least_width: int, *, snug: int = 0, grip: bool = False) -> None:
        """A `snug` dock is no taller than what it holds, and that tall until it holds something."""
        super().__init__(title)
        self.name, self.snug = title.lower(), snug
        self.setObjectName(self.name)
        self.setAccessibleName(f"{title} panel")
        self.menu_button = Button("", self.menu_wanted.emit, "flat", "more")
        self.menu_button.setAccessibleName(f"Move or close {title}")
        self.menu_button.setToolTip(f"Move, float or close {title}. You can also drag it by its title.")
        self._content = column(None, gap=0) if snug else column()
        self.body = boxed(self._content)
        self.body.setMinimumSize(least_width, snug)
        self._caption = caption(title)
        self._heading = row(self._caption)
        self.setTitleBarWidget(TitleBar(None if grip else self._heading, self.menu_button))
        self.setWidget(self.body)
        if grip:
            self.setFeatures(self.features() | QDockWidget.DockWidgetFeature.DockWidgetVerticalTitleBar)
        self.setAllowedAreas(Area.TopDockWidgetArea | Area.BottomDockWidgetArea if grip else Area.AllDockWidgetAreas)

    def fill(self, panel: QWidget) -> None:
        self._content.insertWidget(0, panel)
        self.lift_heading()

    def lift_heading(self) -> None:
        """The panel's own heading becomes the title, which is then neither said twice nor costs a line."""
        if heading := _take_heading(self.body, self.windowTitle()):
            self._caption.hide()
            self._heading.addLayout(heading)

    def hold_height(self, held: bool) -> None:
        policy = QSizePolicy.Policy
        self.body.setSizePolicy(policy.Preferred, policy.Fixed if held else policy.Preferred)

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.dismissed.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (bar := self.titleBarWidget()) and bar.geometry().contains(event.pos()):
            self.menu_wanted.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.isFloating():  # it has no frame of the system's
            with QPainter(self) as painter:
                painter.setPen(theme().faint)
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


def _take_heading(panel: QWidget, title: str) -> QLayout | None:
    """The row that begins with the panel's caption."""
    for heading in panel.findChildren(QHBoxLayout):
        label, holder = (first := heading.itemAt(0)) and first.widget(), heading.parent()
        if isinstance(label, QLabel) and label.text() == title and isinstance(holder, QLayout):
            holder.removeItem(heading)
            heading.setParent(None)
            heading.setContentsMargins(0, 0, 0, 0)
            margins = holder.contentsMargins()
            margins.setTop(min(2, margins.top()))
            holder.setContentsMargins(margins)
            return heading
    return None

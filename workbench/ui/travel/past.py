"""The past must never pass for the present: a tint over the panels, and a bar in place of the controls."""

from datetime import datetime

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from workbench.client.describe import status_words
from workbench.core.text import count
from workbench.ui.actions import Actions
from workbench.ui.panel import Panel, PresentPanel
from workbench.ui.session import RunSession
from workbench.ui.theme import theme
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import Elided, Label


class PastBar(PresentPanel):
    def __init__(self, actions: Actions) -> None:
        super().__init__("The past")
        self.title, self.detail = Label("In the past", "attention", bold=True), Elided()
        live = Button("Return to live", actions["to_live"].trigger, "primary")
        live.setToolTip(actions["to_live"].toolTip())
        self._fork = fork = Button("Fork from here", actions["fork"].trigger, glyph="branch")
        fork.setToolTip(actions["fork"].toolTip())
        self.buttons = row(fork, live, gap=6)
        parts = (Glyph("stale", "attention"), self.title, self.detail, self.buttons)
        card = boxed(row(*parts, margins=(10, 4, 4, 4), grow=self.detail), "callout")
        card.setProperty("wash", "attention")
        self.setLayout(column(card, margins=(12, 5, 12, 6)))

    def clear(self) -> None:
        self.hide()

    def present(self, session: RunSession) -> None:
        self.setVisible(not session.live)
        self._fork.setVisible(not session.present.state.foreign_record)
        if not session.live:
            back, then = session.present.state.seq - session.seq, datetime.fromtimestamp(session.state.at)
            now = status_words(session.present.summary)
            self.detail.setText(f"{then:%H:%M:%S}, {count(back, 'event')} back · Now: {now}")


class Tint(Panel):
    """Lies over `parent`, and lets the mouse through."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__("")
        self.setParent(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        parent.installEventFilter(self)
        self.hide()

    def clear(self) -> None:
        self.hide()

    def present(self, session: RunSession) -> None:
        if self.isHidden() != session.live:
            self.setVisible(not session.live)
            self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme()
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), colors.past)
            painter.setPen(QPen(colors.tint(colors.attention, 0.6), 4))
            painter.drawLine(0, 0, self.width(), 0)

"""The card that greets a person who returns to a run. It takes neither the focus nor the transcript's place."""

import time
from collections.abc import Callable
from datetime import date, datetime
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from workbench.client.describe import Tone, moment_words
from workbench.client.history.recap import Group, Item, Recap
from workbench.ui.away.lines import Link, Section
from workbench.ui.widgets.containers import Fitted
from workbench.ui.widgets.layout import boxed, column, empty, row
from workbench.ui.widgets.marks import Glyph
from workbench.ui.widgets.text import SMALL, Elided, Label

TITLE = "While you were away"
_MOST_HEIGHT = 150
_ROOMY = 640  # the height of a page that holds this card and a gate or a banner too


class AwayCard(QFrame):
    followed = Signal(object)  # an Item
    meters_wanted = Signal()

    def __init__(self, refocus: Callable[[], None]) -> None:
        """`refocus` finds the focus a harmless place when the card goes from under it."""
        super().__init__()
        self.setAccessibleName(TITLE)
        self.recap: Recap | None = None
        self.sections: list[Section] = []
        self._refocus, self._since = refocus, ""
        self._when = Elided("", "quiet", SMALL)
        self.effort, self.dismiss = Link("", self.meters_wanted.emit), Link("Dismiss", self.close_card)
        self.effort.setToolTip("Show the meters")
        self.dismiss.setToolTip("Dismiss this summary (Esc)")
        self.details = Link("Details", self._unfold)
        self._lines = column(gap=1)
        self._scroller = Fitted(boxed(self._lines), _MOST_HEIGHT)
        title = Label(TITLE, bold=True)
        links = (self.details, self.effort, self.dismiss)
        top = row(Glyph("clock", "person"), title, self._when, *links, gap=6, grow=self._when)
        card = boxed(column(top, self._scroller, gap=4, margins=(12, 7, 8, 8)), "callout")
        self.setLayout(column(card, margins=(12, 8, 12, 0)))
        self.hide()

    def present(self, recap: Recap) -> None:
        self._let_go()
        self.recap, ended = recap, recap.ended
        today = date.fromtimestamp(recap.since_at) == date.fromtimestamp(time.time())
        since = f"{datetime.fromtimestamp(recap.since_at):%H:%M}" if today else moment_words(recap.since_at)
        self._since = f"since {since}"
        self.effort.say(recap.effort())
        groups: list[tuple[str, Tone, str, Group]] = [
            ("alert", "attention", "Needs you", Group(total=len(recap.needs_you), latest=recap.needs_you)),
            ("flag", ended.tone if ended else "quiet", "Ended", Group(total=1, latest=(ended,)) if ended else Group()),
            ("verified", "good", f"{recap.verified.total:,} verified", recap.verified),
            ("failed", "bad", f"{recap.failed.total:,} failed", recap.failed),
            ("stale", "bad", f"{recap.broke.total:,} broke", recap.broke),
        ]
        empty(self._lines)
        self.sections = [Section(*group, self._follow) for group in groups if group[-1].total]
        widest = max((section.heading.sizeHint().width() for section in self.sections), default=0)
        for section in self.sections:
            section.heading.setMinimumWidth(widest)
            self._lines.addWidget(section)
            section.show()
        order = [self.dismiss, *(link for section in self.sections for link in section.links)]
        for first, second in pairwise(order):
            QWidget.setTabOrder(first, second)
        self.setAccessibleDescription(", ".join([*(each.heading.text() for each in self.sections), recap.effort()]))
        page = self.parentWidget()
        self._fold(bool(recap.needs_you and page and page.height() < _ROOMY))

    def take_focus(self) -> None:
        self._fold(False)
        (self.sections[0].links[0] if self.sections else self.effort).setFocus()

    def close_card(self) -> None:
        self._let_go()
        self.recap = None
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close_card()
        else:
            super().keyPressEvent(event)

    def _fold(self, folded: bool) -> None:
        """To one line, so that the buttons of what needs the person stay in sight."""
        brief = [*(each.heading.text() for each in self.sections), self.recap.cost() if self.recap else ""]
        self._when.setText(" · ".join(brief) if folded else self._since)
        self.details.setVisible(folded)
        self.effort.setVisible(not folded)
        self._scroller.setVisible(not folded and bool(self.sections))

    def _unfold(self) -> None:
        if self.details.hasFocus():
            self.take_focus()
        self._fold(False)

    def _follow(self, item: Item) -> None:
        self.followed.emit(item)

    def _let_go(self) -> None:
        if (focused := QApplication.focusWidget()) and self.isAncestorOf(focused):
            self._refocus()

"""Keeps track of what the person has seen of the open run, and shows the card when they come back to more."""

import time

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from workbench.client.history.recap import needs, recap
from workbench.core.summary import Summary
from workbench.ui.away.bookmark import Bookmark
from workbench.ui.away.card import AwayCard
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks, in_thread

A_WHILE = 60.0  # seconds in another program, after which the person counts as having been away
_SAVE_MS = 10_000  # so that a window that is killed forgets little


class Presence(QObject):
    def __init__(self, hub: Hub, card: AwayCard) -> None:
        super().__init__(card)
        self._hub, self._card = hub, card
        self._session: RunSession | None = None
        self._bookmark: Bookmark | None = None
        self._left_at: float | None = None  # by the wall clock, which goes on while a laptop sleeps
        self._telling, self._checking = Tasks(self), Tasks(self)
        self.catching_up = False
        self._waits: object = None
        self._told_since = 0  # where the latest card began
        self._saver = QTimer(self, interval=_SAVE_MS)
        self._saver.timeout.connect(self._note_seen)
        self._saver.start()
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.applicationStateChanged.connect(self._follow_attention)

    def set_session(self, session: RunSession | None) -> None:
        self._note_seen()
        if self._session:
            self._session.changed.disconnect(self._update)
        self._telling.cancel()
        self._checking.cancel()
        self._card.close_card()
        self._session, self.catching_up, self._told_since = session, False, 0
        self._bookmark = Bookmark(self._hub.workbench.home, session.run.id) if session else None
        if session:
            self._card.window().installEventFilter(self)
            session.changed.connect(self._update)
            self._catch_up()

    def recall(self) -> None:
        """Asked for, the card takes the focus. It begins where the latest did, or else with the run."""
        if self._session:
            self._session.return_to_live()
            self._telling.replace(self._tell(self._session, self._told_since, asked=True))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self._note_seen()
            self._saver.stop()
        return False

    def _follow_attention(self, state: Qt.ApplicationState) -> None:
        if state != Qt.ApplicationState.ApplicationActive:
            self._note_seen()
            self._left_at = self._left_at or time.time()
        elif self._left_at is not None:
            away, self._left_at = time.time() - self._left_at, None
            if away >= A_WHILE:
                self._catch_up()

    def _note_seen(self) -> None:
        if self._session and self._bookmark and self._left_at is None and not self.catching_up:
            self._bookmark.move(self._session.present.state.seq)

    def _catch_up(self) -> None:
        if self._session and self._bookmark and not self._session.present.state.imported:
            self.catching_up = True
            self._telling.replace(self._tell(self._session, self._bookmark.seq))

    async def _tell(self, session: RunSession, seen: int, *, asked: bool = False) -> None:
        now = session.present
        since = min(seen or now.summary.forked_at or 0, now.state.seq)
        try:
            found = await in_thread(lambda: recap(session.run, since, now)) if asked or since < now.state.seq else None
        except MENDABLE:
            found = None  # the session reports a log that cannot be read
        self.catching_up = False
        # At a first look, the gate or the banner alone says all that the card could.
        if found and (asked or (found.notable if seen else found.has_outcomes)):
            self._card.present(found)
            self._waits, self._told_since = _waits(now.summary), since
            self._update()
            if asked:
                self._card.take_focus()
        self._note_seen()

    def _update(self) -> None:
        """What needs the person is kept true. The rest is history."""
        session, card = self._session, self._card
        if session and card.recap:
            card.setVisible(session.live)
            if self._waits != (waits := _waits(session.present.summary)):
                self._waits = waits
                self._checking.replace(self._strike_off(session))

    async def _strike_off(self, session: RunSession) -> None:
        try:
            still = await in_thread(lambda: needs(session.run, session.present))
        except MENDABLE:
            return
        if shown := self._card.recap:
            left = tuple(item for item in shown.needs_you if item in still)
            if left != shown.needs_you:
                self._card.present(shown := shown.model_copy(update={"needs_you": left}))
            if not shown.notable:
                self._card.close_card()


def _waits(summary: Summary) -> object:
    return summary.gates, summary.reason, summary.detail, summary.unread

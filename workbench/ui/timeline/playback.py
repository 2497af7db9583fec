"""Plays a recording back, one noticeable event at a time."""

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.ui.session import RunSession

SPEEDS = (1, 2, 5, 10, 30)  # events a second


class Playback(QObject):
    toggled = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._session: RunSession | None = None
        self._reached = 0
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)

    @property
    def playing(self) -> bool:
        return self._session is not None

    def set_speed(self, speed: int) -> None:
        self._timer.setInterval(1000 // speed)

    def start(self, session: RunSession) -> None:
        if session.live:
            session.seek(1)
        self._session, self._reached = session, session.target
        self._timer.start()
        self.toggled.emit(True)

    def stop(self) -> None:
        self._session = None
        self._timer.stop()
        self.toggled.emit(False)

    def _advance(self) -> None:
        session = self._session
        if session is None or session.target != self._reached:  # the person has taken the cursor
            self.stop()
        elif session.seq == self._reached:  # or the panels have not caught up
            session.step(forward=True)
            self._reached = session.target
            if self._reached == session.present.state.seq:
                self.stop()

"""Reads what a panel will need while the cursor is on its way, so that all of a moment arrives in one frame."""

from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from PySide6.QtGui import QHideEvent, QShowEvent

from workbench.client import Run
from workbench.core.state import State
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE

T = TypeVar("T")


class Ahead(Generic[T]):
    def __init__(self) -> None:
        self.read: Callable[[Run, State], T] | None = None  # it must touch no widget; None while the panel is hidden
        self._found: tuple[State, T] | None = None

    def follow(self, session: RunSession | None) -> None:
        self._found = None
        if session:
            run = session.run
            session.read_ahead.append(lambda state: self._fetch(run, state))

    def take(self, session: RunSession) -> T | None:
        found, self._found = self._found, None
        return found[1] if found and found[0] is session.state else None

    def _fetch(self, run: Run, state: State) -> None:
        if read := self.read:
            with suppress(*MENDABLE):  # the panel's own reading will report it
                self._found = state, read(run, state)


class AheadPanel(Panel, Generic[T]):
    """A panel that reads ahead while it is shown, and catches up when it is shown again."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._ahead = Ahead[T]()

    def set_session(self, session: RunSession | None) -> None:
        self._ahead.follow(session)
        super().set_session(session)

    def hideEvent(self, event: QHideEvent) -> None:
        self._ahead.read = None

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

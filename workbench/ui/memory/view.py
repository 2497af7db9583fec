"""The Memory window."""

from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from workbench.client.lasting.memory import Memories
from workbench.ui.hub import Hub
from workbench.ui.memory.library import Library
from workbench.ui.memory.past import PastPanel
from workbench.ui.session import RunSession
from workbench.ui.widgets.layout import column


class MemoryWindow(QDialog):
    def __init__(self, hub: Hub, memories: Memories, main: QWidget) -> None:
        super().__init__(main)
        self.setWindowTitle("Memory")
        self._hub = hub
        self._awaited: tuple[str, int] | None = None  # while its run opens
        self.library, self.past, self.tabs = Library(hub, memories, self._go), PastPanel(self._go), QTabWidget()
        self.tabs.addTab(self.library, "Across runs")
        self.tabs.addTab(self.past, "This run's past")
        self.setLayout(column(self.tabs, margins=(0, 4, 0, 0)))
        self.resize(min(1100, main.width() - 60), min(760, main.height() - 70))
        self.library.words.setFocus()
        self.library.counted.connect(self._count)
        hub.session_changed.connect(self._opened)
        self.past.set_session(hub.session)

    def _count(self, waiting: int) -> None:
        self.tabs.setTabText(0, f"Across runs ({waiting} waiting)" if waiting else "Across runs")

    def _go(self, run: str, seq: int) -> None:
        """It steps aside, and is as it was when it is opened again."""
        self.hide()
        if (session := self._hub.session) and session.run.id == run == self._hub.selected:
            _show(session, seq)
        else:
            self._awaited = run, seq
            self._hub.open(run)

    def _opened(self, session: RunSession | None) -> None:
        self.past.set_session(session)
        awaited, self._awaited = self._awaited, None
        if awaited and session and session.run.id == awaited[0]:
            _show(session, awaited[1])


def _show(session: RunSession, seq: int) -> None:
    session.seek(seq)
    session.reveal.emit(seq)

"""Header, tabs, banner, gates, guidance and message box."""

from PySide6.QtWidgets import QFrame, QTabWidget

from workbench.ui.actions import Actions
from workbench.ui.banner.view import Banner
from workbench.ui.changes.view import ChangesPanel
from workbench.ui.files.view import FilesPanel
from workbench.ui.gates.view import GatesPanel
from workbench.ui.hub import Hub
from workbench.ui.result.view import ResultPanel
from workbench.ui.run_page.guidance import GuidancePanel
from workbench.ui.run_page.header import Header
from workbench.ui.run_page.message import MessageBox
from workbench.ui.session import RunSession
from workbench.ui.transcript.view import TranscriptView
from workbench.ui.travel.past import PastBar
from workbench.ui.widgets.layout import column, rule


class RunPage(QFrame):
    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__()
        self.header, self.banner, self.message = Header(hub), Banner(hub, actions), MessageBox(hub)
        self.gates, self.guidance = GatesPanel(hub), GuidancePanel(hub)
        self.transcript, self.changes, self.result = TranscriptView(), ChangesPanel(), ResultPanel()
        self.files, self.past = FilesPanel(), PastBar(actions)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the run")
        self._pages = {
            "transcript": self.transcript,
            "changes": self.changes,
            "files": self.files,
            "result": self.result,
        }
        for name, page in self._pages.items():
            self.tabs.addTab(page, name.capitalize())
        self.result.all_changes_wanted.connect(actions["changes"].trigger)
        self._below = (self.banner, self.gates, self.guidance, self.message, self.past)
        self.setLayout(column(self.header, self.tabs, rule(), *self._below, gap=0, grow=self.tabs))

    def set_session(self, session: RunSession | None) -> None:
        if session:  # before the transcript connects, so that it has its size when it scrolls
            session.reveal.connect(self._reveal)
            session.travelled.connect(lambda: self.message.setVisible(session.live))
        self.message.show()
        for panel in (self.header, *self._below, self.transcript, self.changes, self.files, self.result):
            panel.set_session(session)

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentWidget(self._pages[name])

    def _reveal(self) -> None:
        self.show_tab("transcript")

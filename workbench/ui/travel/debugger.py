"""Ties time travel, search and the inspectors to the window's other panels."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QWidget

from workbench.client.history import past
from workbench.core import events as e
from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE
from workbench.ui.timeline.view import Timeline
from workbench.ui.travel.past import Tint
from workbench.ui.travel.reindexing import Reindexing
from workbench.ui.widgets.layout import finish_layouts

if TYPE_CHECKING:
    from workbench.ui.context.raw import RawEventPanel
    from workbench.ui.context.view import ContextPanel
    from workbench.ui.frame.panes import Panes
    from workbench.ui.run_page.view import RunPage
    from workbench.ui.search.view import SearchPanel


class Debugger:
    context: "ContextPanel"
    raw: "RawEventPanel"

    def __init__(self, panes: "Panes", tinted: QWidget, hub: Hub, actions: Actions) -> None:
        self._panes, self._hub, self._stage = panes, hub, tinted
        self._page: RunPage | None = None
        self.timeline, self.tint = Timeline(hub, actions), Tint(tinted)
        self.timeline.set_session(None)
        self.reindexing = Reindexing(hub, panes)
        self.timeline.track.range_chosen.connect(self._compare)
        actions.bind(
            {
                "find": partial(self._find, everywhere=False),
                "find_all": partial(self._find, everywhere=True),
                "to_row": self._to_row,
                "files": lambda: panes.page.show_tab("files"),
                "context": lambda: panes.inspector.setCurrentWidget(self.context),
                "raw_event": lambda: panes.inspector.setCurrentWidget(self.raw),
            }
        )

    def attach(self, page: "RunPage") -> None:
        """With the first run, since these panels share the transcript's imports."""
        from workbench.ui.context.raw import RawEventPanel
        from workbench.ui.context.view import ContextPanel

        self._page, self.context, self.raw = page, ContextPanel(), RawEventPanel()
        for panel, title in ((self.context, "Context"), (self.raw, "Raw")):
            self._panes.inspector.setTabToolTip(self._panes.inspector.addTab(panel, title), panel.accessibleName())
        page.transcript.menu_opening.connect(self._extend_menu)
        page.files.diff_wanted.connect(self._compare)

    def set_session(self, session: RunSession | None) -> None:
        for panel in (self.timeline, self.tint, *((self.context, self.raw) if self._page else ())):
            panel.set_session(session)
        if session:  # after the panels have connected
            session.travelled.connect(lambda: finish_layouts(self._stage, self._stage.window()))

    @cached_property
    def search(self) -> "SearchPanel":
        from workbench.ui.search.view import SearchPanel

        panel, sidebar = SearchPanel(self._hub), self._panes.sidebar
        sidebar.addWidget(panel)
        panel.closed.connect(lambda: sidebar.setCurrentIndex(0))
        panel.jumped.connect(self._show_hit)
        return panel

    def _find(self, *, everywhere: bool) -> None:
        self._panes.sidebar.setCurrentWidget(self.search)
        self.search.begin(everywhere=everywhere)

    def _show_hit(self) -> None:
        self._panes.page.show_tab("transcript")
        self._panes.page.transcript.go_to_end()

    def _compare(self, first: int, last: int, path: str = "") -> None:
        self._panes.page.changes.compare(first, last, path)
        self._panes.page.show_tab("changes")

    def _to_row(self) -> None:
        if self._hub.session and (seq := self._panes.page.transcript.current):
            self._hub.session.seek(seq)
        else:
            self._hub.problem.emit("Select a row of the transcript first.")

    def _extend_menu(self, menu: QMenu, seq: int) -> None:
        if (session := self._hub.session) is None:
            return

        def going(to: int, inspector: QWidget | None = None) -> Callable[[], None]:
            def go() -> None:
                session.seek(to)
                if inspector:
                    self._panes.inspector.setCurrentWidget(inspector)

            return go

        try:
            event = past.record(session.run, seq).event
        except MENDABLE:
            return  # the row says that its event is damaged
        menu.addSeparator()
        menu.addAction("Go to this moment", going(seq))
        if isinstance(event, e.TurnStarted):
            for call in session.run.log.after(seq, 1, kinds=[e.ModelRequested.kind]):
                menu.addAction("Show the context sent", going(call.seq, self.context))
        elif isinstance(event, e.ModelRequested | e.Billed | e.ToolFinished):
            menu.addAction("Show the context sent", going(seq, self.context))
        menu.addAction("Show the raw event", going(seq, self.raw))
        if isinstance(event, e.FilesEvent) and event.changed:
            menu.addAction("Show what it changed", partial(self._compare, seq - 1, seq, ""))
        if seq < session.seq:
            menu.addAction("Show what changed since", partial(self._compare, seq, session.seq, ""))

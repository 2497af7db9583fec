"""Where the panels stand."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabWidget, QWidget

from workbench.ui.actions import Actions
from workbench.ui.agenda.controls import Waking
from workbench.ui.breakpoints.view import BreakpointsPanel
from workbench.ui.budget.meters import MetersPanel
from workbench.ui.budget.view import BudgetPanel
from workbench.ui.facts.view import FactsPanel
from workbench.ui.forks.controls import Forking
from workbench.ui.frame.focus import main_part
from workbench.ui.frame.notices import DamageNotice, Notice, ResumeOffer
from workbench.ui.frame.stage import Stage
from workbench.ui.hub import Hub
from workbench.ui.plan.view import PlanPanel
from workbench.ui.runs.view import RunsPanel
from workbench.ui.session import RunSession
from workbench.ui.stepping.controls import Stepping
from workbench.ui.tasks import Tasks
from workbench.ui.travel.debugger import Debugger
from workbench.ui.travel.past import Tint
from workbench.ui.verdicts.view import VerdictsPanel
from workbench.ui.welcome.unreadable import Unreadable
from workbench.ui.widgets.layout import boxed, column

if TYPE_CHECKING:
    from workbench.ui.run_page.view import RunPage


class Inspector(QTabWidget):
    wanted = Signal()

    def setCurrentWidget(self, widget: QWidget) -> None:
        """Whoever asks for a tab means to see it, even if its dock was closed."""
        super().setCurrentWidget(widget)
        self.wanted.emit()


class Panes(QFrame):
    """The centre of the stage. It also owns the panels in the docks around it."""

    settings_wanted = Signal(object)

    def __init__(self, hub: Hub, actions: Actions, stage: Stage) -> None:
        super().__init__()
        self.docks, self.pages, self.welcome, self.tasks = stage.docks, stage.pages, stage.welcome, Tasks(self)
        self._hub, self._book = hub, actions
        self._page: RunPage | None = None
        self.making_page = self._make_page()  # an idle window takes it a step at a time
        self.runs, self.plan = RunsPanel(hub, actions), PlanPanel(hub, actions)
        self.verdicts, self.facts, self.budget = VerdictsPanel(hub), FactsPanel(hub), BudgetPanel(hub)
        self.problem, self.damage, self.offer = Notice("Problem", "bad"), DamageNotice(hub), ResumeOffer(hub)
        self.unreadable = Unreadable(hub, actions)
        self.inspector = Inspector()
        self.pages.addWidget(self.unreadable)
        self.inspector.setAccessibleName("Evidence")
        self.inspector.setProperty("kind", "narrow")
        self.inspector.addTab(self.verdicts, "Verdicts")
        self.inspector.addTab(self.facts, "Facts")
        self.meters = MetersPanel(hub)
        self.inspector.addTab(self.meters, "Meters")
        self.budget.meters_wanted.connect(actions["meters"].trigger)
        actions.bind({"meters": lambda: self.inspector.setCurrentWidget(self.meters)})

        self.breakpoints = BreakpointsPanel(hub, actions)
        self.stepping, self.forking = Stepping(self, hub, actions), Forking(self, hub, actions)
        self.waking = Waking(self, hub, actions)
        self._notices = (self.problem, self.damage, self.offer, self.forking.receipt)
        self.setLayout(column(*self._notices, self.pages, gap=0, grow=self.pages))
        stage.centre.addWidget(self)
        self.sidebar = QStackedWidget()  # turned to the search, it shows that dock
        self.sidebar.addWidget(QWidget())
        self.debugger = Debugger(self, stage, hub, actions)
        self._tabs_awaited = True
        self._fill_docks()
        self._tints = {name: Tint(self.docks[name].body) for name in ("plan", "evidence", "budget")}

        self.docks.settled.connect(self._follow_docks)
        self.sidebar.currentChanged.connect(self._show_search)
        self.inspector.wanted.connect(lambda: self.docks.reveal("evidence"))
        self.inspector.currentChanged.connect(
            lambda: self.docks.want_budget(self.inspector.currentWidget() in (self.verdicts, self.facts))
        )
        for name in ("to_event", "timeline"):
            actions[name].triggered.connect(lambda: self.docks.reveal("timeline"))

        hub.problem.connect(self.problem.say)
        self.plan.node_chosen.connect(self._show_node)
        self.verdicts.all_wanted.connect(self.plan.tree.clearSelection)
        self.facts.titled.connect(lambda title: self.inspector.setTabText(self.inspector.indexOf(self.facts), title))

    @property
    def page(self) -> "RunPage":
        """Made when the first run is opened: the transcript's imports would delay the first paint."""
        if self._page is None:
            for _ in self.making_page:
                pass
        assert self._page
        return self._page

    def _make_page(self) -> Iterator[None]:
        from workbench.ui.frame.plugged import PluginPanels
        from workbench.ui.run_page.view import RunPage

        self.pages.addWidget(page := RunPage(self._hub, self._book))
        yield from page.build()
        self._page = page
        page.banner.settings_wanted.connect(self.settings_wanted)
        for part in (self.debugger, self.stepping, self.forking):
            part.attach(page)
        self._plugged = PluginPanels(self._hub, page.tabs)

    def set_session(self, session: RunSession | None) -> None:
        for panel in (self.plan, self.breakpoints, self.verdicts, self.facts, self.budget, self.meters):
            panel.set_session(session)
        focus = self.window().focusWidget()
        self.pages.setCurrentWidget(self.page if session else self.unreadable if self.unreadable.why else self.welcome)
        if self._page:
            self._page.set_session(session)
        self.debugger.set_session(session)
        for dock in self.docks:
            dock.body.setMinimumHeight(0)
        self.docks.set_run_open(session is not None)
        if session:
            self._restore_tabs()
            if focus and self.welcome.isAncestorOf(focus) and (part := main_part(self.page.tabs)):
                part.setFocus()

    def remember(self) -> None:
        self.docks.save(self._hub.preferences)
        if self._page and not self._tabs_awaited:
            self._hub.preferences.tabs = {name: _word(tabs, tabs.currentIndex()) for name, tabs in self._tabs().items()}

    def choose_node(self, node_id: str) -> None:
        if item := self.plan.items.get(node_id):
            self.docks.reveal("plan")
            self.plan.tree.setCurrentItem(item)
            self.plan.tree.setFocus()

    def circuit(self) -> list[QWidget]:
        """The panels in the order in which F6 and Tab visit them."""
        page, (runs, plan, search, *after) = self._page, self.docks
        centre = page.parts if page else ()
        return [runs, plan, search, *self._notices, self.welcome, self.unreadable, *centre, *after]

    def _tabs(self) -> dict[str, QTabWidget]:
        return {"run": self.page.tabs, "evidence": self.inspector}

    def _restore_tabs(self) -> None:
        if self._tabs_awaited:
            self._tabs_awaited = False
            for name, tabs in self._tabs().items():
                for place in range(tabs.count()):
                    if tabs.isTabVisible(place) and _word(tabs, place) == self._hub.preferences.tabs.get(name):
                        tabs.setCurrentIndex(place)

    def _fill_docks(self) -> None:
        timeline = self.debugger.timeline
        for line in timeline.findChildren(QFrame, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if line.property("kind") == "rule":  # the docks' own line is there
                line.hide()
        plan = boxed(column(self.plan, self.breakpoints, gap=0, grow=self.plan))
        panels = (self.runs, plan, self.sidebar, self.inspector, self.budget, timeline)
        for dock, panel in zip(self.docks, panels, strict=True):
            dock.fill(panel)

    def _show_search(self) -> None:
        if self.sidebar.currentIndex():
            self.docks["search"].lift_heading()
            self.docks.reveal("search")
        else:
            self.docks.close("search")

    def _follow_docks(self) -> None:
        if self.docks["search"].isHidden():
            self.sidebar.setCurrentIndex(0)
        for name, tint in self._tints.items():  # the window's own does not reach a floating dock
            if (session := self._hub.session if self.docks[name].isFloating() else None) is not tint.session:
                tint.set_session(session)

    def _show_node(self, node_id: str | None) -> None:
        self.verdicts.show_node(node_id)
        if node_id:
            self.inspector.setCurrentIndex(self.inspector.indexOf(self.verdicts))


def _word(tabs: QTabWidget, place: int) -> str:
    """Without the count that some titles carry."""
    return tabs.tabText(place).partition(" (")[0]

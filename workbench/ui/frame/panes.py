"""Where the panels stand."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from workbench.ui.actions import Actions
from workbench.ui.agenda.controls import Waking
from workbench.ui.breakpoints.view import BreakpointsPanel
from workbench.ui.budget.meters import MetersPanel
from workbench.ui.budget.view import BudgetPanel
from workbench.ui.facts.view import FactsPanel
from workbench.ui.forks.controls import Forking
from workbench.ui.frame.notices import Notice, ResumeOffer
from workbench.ui.hub import Hub
from workbench.ui.plan.view import PlanPanel
from workbench.ui.runs.view import RunsPanel
from workbench.ui.session import RunSession
from workbench.ui.stepping.controls import Stepping
from workbench.ui.travel.debugger import Debugger
from workbench.ui.verdicts.view import VerdictsPanel
from workbench.ui.welcome.view import Unreadable, Welcome
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import split
from workbench.ui.widgets.layout import boxed, column, rule

if TYPE_CHECKING:
    from workbench.ui.run_page.view import RunPage


class Panes(QWidget):
    settings_wanted = Signal(object)

    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__()
        self._hub, self._book = hub, actions
        self._page: RunPage | None = None
        self.runs, self.plan = RunsPanel(hub, actions), PlanPanel(hub, actions)
        self.verdicts, self.facts, self.budget = VerdictsPanel(hub), FactsPanel(hub), BudgetPanel(hub)
        self.problem, self.offer = Notice("Problem", "bad"), ResumeOffer(hub)
        self.welcome = Welcome(actions)
        self.unreadable = Unreadable(Button("Try again", lambda: hub.open(hub.selected or "")))
        self.pages, self.inspector = QStackedWidget(), QTabWidget()
        for page in (QWidget(), self.welcome, self.unreadable):  # blank while the first run is being opened
            self.pages.addWidget(page)
        self.inspector.setAccessibleName("Evidence")
        self.inspector.setProperty("kind", "narrow")
        self.inspector.addTab(self.verdicts, "Verdicts")
        self.inspector.addTab(self.facts, "Facts")
        self.meters = MetersPanel(hub)
        self.inspector.addTab(self.meters, "Meters")
        self.inspector.currentChanged.connect(
            lambda: self.budget.setHidden(self.inspector.currentWidget() not in (self.verdicts, self.facts))
        )
        self.budget.meters_wanted.connect(actions["meters"].trigger)
        actions.bind({"meters": lambda: self.inspector.setCurrentWidget(self.meters)})

        self.breakpoints = BreakpointsPanel(hub, actions)
        self.stepping, self.forking = Stepping(self, hub, actions), Forking(self, hub, actions)
        self.waking = Waking(self, hub, actions)
        self._of_run = boxed(column(self.plan, self.breakpoints, gap=0, grow=self.plan))
        left = split(Qt.Orientation.Vertical, self.runs, self._of_run, sizes=[190, 430], grow=self._of_run)
        centre = boxed(
            column(self.problem, self.offer, self.forking.receipt, self.pages, gap=0, grow=self.pages), "surface"
        )
        self._right = boxed(column(self.inspector, rule(), self.budget, gap=0, grow=self.inspector))
        left.setMinimumWidth(190)
        self._right.setMinimumWidth(290)
        self.sidebar = QStackedWidget()  # a search takes its place for a while
        self.sidebar.addWidget(left)
        across = split(Qt.Orientation.Horizontal, self.sidebar, centre, self._right, sizes=[255, 690, 335], grow=centre)
        self.splits = {"across": across, "left": left}
        above = boxed(column(across))
        self.debugger = Debugger(self, above, hub, actions)
        self.setLayout(column(above, self.debugger.timeline, gap=0, grow=above))
        self._right.hide()
        self._of_run.hide()

        hub.problem.connect(self.problem.say)
        self.plan.node_chosen.connect(self._show_node)
        self.verdicts.all_wanted.connect(self.plan.tree.clearSelection)
        self.facts.titled.connect(lambda title: self.inspector.setTabText(self.inspector.indexOf(self.facts), title))

    @property
    def page(self) -> "RunPage":
        """Made when the first run is opened: the transcript's imports would delay the first paint."""
        if self._page is None:
            from workbench.ui.frame.plugged import PluginPanels
            from workbench.ui.run_page.view import RunPage

            self._page = RunPage(self._hub, self._book)
            self._page.banner.settings_wanted.connect(self.settings_wanted)
            self.pages.addWidget(self._page)
            for part in (self.debugger, self.stepping, self.forking):
                part.attach(self._page)
            self._plugged = PluginPanels(self._hub, self._page.tabs)
        return self._page

    def set_session(self, session: RunSession | None) -> None:
        self._right.setVisible(session is not None)
        self._of_run.setVisible(session is not None)
        for panel in (self.plan, self.breakpoints, self.verdicts, self.facts, self.budget, self.meters):
            panel.set_session(session)
        why = self._hub.unreadable.get(self._hub.selected or "", "")
        self.unreadable.why.say(why)
        self.pages.setCurrentWidget(self.page if session else self.unreadable if why else self.welcome)
        if self._page:
            self._page.set_session(session)
        self.debugger.set_session(session)

    def _show_node(self, node_id: str | None) -> None:
        self.verdicts.show_node(node_id)
        if node_id:
            self.inspector.setCurrentWidget(self.verdicts)

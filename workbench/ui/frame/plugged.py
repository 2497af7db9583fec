"""Plugins' panels, as further tabs of a run. One that fails is reported, and taken away."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.api import hooks
from workbench.client.setup.plugins import list_panels
from workbench.core.text import one_line
from workbench.extensions.loading import cause
from workbench.ui.hub import Hub
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.layout import column, discard


class PluginPanel(Panel):
    def __init__(self, offered: hooks.Panel, fail: Callable[["PluginPanel", BaseException], None]) -> None:
        super().__init__(offered.title)
        self._offered, self._fail, self.widget = offered, fail, offered.make()
        if not isinstance(self.widget, QWidget):
            raise TypeError("`make` must return a QWidget")
        self.setLayout(column(self.widget))

    def present(self, session: RunSession) -> None:
        try:
            self._offered.show(self.widget, session.summary)
        except (Exception, SystemExit) as error:
            self._fail(self, error)


class PluginPanels(QObject):
    def __init__(self, hub: Hub, tabs: QTabWidget) -> None:
        super().__init__(tabs)
        self._hub, self._tabs, self._tasks = hub, tabs, Tasks(self)
        self._panels: dict[PluginPanel, str] = {}  # with what to call each in a report
        self._problems: list[str] = []
        hub.session_changed.connect(self._show)
        self._tasks.spawn(self._load())

    async def _load(self) -> None:
        try:
            found, problems = await self._hub.call(lambda: list_panels(self._hub.workbench))
        except MENDABLE:  # broken settings, which whatever needs them says
            return
        for problem in problems:
            self._report(problem)
        for plugin, offered in found:
            title = one_line(offered.title, 24)
            name = f"The panel {title} of the plugin {plugin}"
            try:
                panel = PluginPanel(offered, self._drop)
            except (Exception, SystemExit) as error:
                self._report(f"{name} is skipped: {cause(error)}")
                continue
            self._panels[panel] = name
            self._tabs.addTab(panel, title.replace("&", "&&"))
            panel.set_session(self._hub.session)

    def _show(self, session: RunSession | None) -> None:
        for panel in list(self._panels):
            panel.set_session(session)

    def _drop(self, panel: PluginPanel, error: BaseException) -> None:
        self._report(f"{self._panels.pop(panel)} is skipped: {cause(error)}")
        panel.set_session(None)
        self._tabs.removeTab(self._tabs.indexOf(panel))
        discard(panel)

    def _report(self, problem: str) -> None:
        self._problems.append(problem)  # the notice shows only its latest text
        self._hub.problem.emit("\n".join(self._problems))

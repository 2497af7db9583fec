"""A tab for each provider, and one each for prices, the daily cap, the user's rules and what extends a run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTabWidget, QWidget

from workbench.client.models import PROVIDERS
from workbench.core.config import Provider
from workbench.ui.controls.rules import RulesPage
from workbench.ui.hub import Hub
from workbench.ui.settings.daily import DailyPage
from workbench.ui.settings.mcp import McpPage
from workbench.ui.settings.plugins import PluginsPage
from workbench.ui.settings.prices import PricesPage
from workbench.ui.settings.provider import ProviderPage
from workbench.ui.settings.search import SearchPage
from workbench.ui.settings.skills import SkillsPage
from workbench.ui.tasks import Tasks
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row, rule


class SettingsDialog(QDialog):
    def __init__(self, hub: Hub, parent: QWidget, show: Provider | None = None, *server: str | None) -> None:
        """`server`, if given, is the base URL of a run whose key is to be mended."""
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._tasks = Tasks(self)
        self.pages = {provider: ProviderPage(hub, provider) for provider in PROVIDERS}
        self.prices, self.tabs = PricesPage(hub), QTabWidget()
        for provider, page in self.pages.items():
            self.tabs.addTab(page, PROVIDERS[provider])
            page.load((server[0],) if server and provider == show else None)
        self.tabs.addTab(self.prices, "Prices")
        self.daily, self.rules = DailyPage(hub), RulesPage(hub, None)
        self.tabs.addTab(self.daily, "Daily cap")
        self.tabs.addTab(self.rules, "Rules")
        self.mcp, self.plugins, self.skills, self.search = (
            McpPage(hub),
            PluginsPage(hub),
            SkillsPage(hub),
            SearchPage(hub),
        )
        self.tabs.addTab(self.mcp, "MCP servers")
        self.tabs.addTab(self.plugins, "Plugins")
        self.tabs.addTab(self.skills, "Skills")
        self.tabs.addTab(self.search, "Web search")
        self.done_button = Button("Done", lambda: self._tasks.replace(self._finish()), "primary")
        self.done_button.setDefault(True)
        footer = row(None, self.done_button, margins=(20, 12, 20, 12))
        self.setLayout(column(self.tabs, rule(), footer, gap=0, margins=(0, 4, 0, 0), grow=self.tabs))
        self.resize(max(680, self.tabs.tabBar().sizeHint().width() + 24), 540)
        if show in self.pages:
            self.tabs.setCurrentWidget(self.pages[show])
            self.pages[show].key.setFocus()

    async def _finish(self) -> None:
        """What was typed and not yet saved is saved."""
        pages: list[ProviderPage | PricesPage | DailyPage | RulesPage | SearchPage] = [
            *self.pages.values(),
            self.prices,
            self.daily,
            self.rules,
            self.search,
        ]
        for page in pages:
            if not await page.save():
                self.tabs.setCurrentWidget(page)
                return
        self.accept()

"""Pages for providers, defaults, prices, the daily cap, the user's rules and what extends a run."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QStackedWidget, QWidget

from workbench.core.config import Provider
from workbench.core.inputs.model_names import PROVIDERS
from workbench.ui.controls.rules import RulesPage
from workbench.ui.hub import Hub
from workbench.ui.settings.contents import Contents
from workbench.ui.settings.daily import DailyPage
from workbench.ui.settings.file_bar import FileBar
from workbench.ui.settings.mcp import McpPage
from workbench.ui.settings.plugins import PluginsPage
from workbench.ui.settings.prices import PricesPage
from workbench.ui.settings.provider import ProviderPage
from workbench.ui.settings.search import SearchPage
from workbench.ui.settings.skills import SkillsPage
from workbench.ui.settings.values import ProjectPage, ValuesPage, defaults_page, shared_page
from workbench.ui.tasks import Tasks
from workbench.ui.theme import TITLE
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row, rule
from workbench.ui.widgets.text import Label


class SettingsDialog(QDialog):
    def __init__(self, hub: Hub, parent: QWidget, show: Provider | None = None, *server: str | None) -> None:
        """`server`, if given, is the base URL of a run whose key is to be mended."""
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._tasks = Tasks(self)
        self.pages = {provider: ProviderPage(hub, provider) for provider in PROVIDERS}
        self.prices, self.daily, self.rules = PricesPage(hub), DailyPage(hub), RulesPage(hub, None)
        self.mcp, self.plugins = McpPage(hub), PluginsPage(hub)
        self.skills, self.search = SkillsPage(hub), SearchPage(hub)
        self.defaults, self.project, self.shared = defaults_page(hub), ProjectPage(hub), shared_page(hub)
        self.file = FileBar(hub)
        self.contents, self.tabs, self._title = Contents(), QStackedWidget(), Label(scale=TITLE, bold=True)
        listed: list[tuple[QWidget, str, str, str]] = [
            *((page, PROVIDERS[provider], "key", "…") for provider, page in self.pages.items()),
            (self.defaults, "Run defaults", "play", "Model, caps, checks, sandbox"),
            (self.project, "Project", "folder", "A folder's own defaults"),
            (self.prices, "Prices", "file", "For models with no list price"),
            (self.daily, "Daily cap", "calendar", "The most that a day may cost"),
            (self.rules, "Rules", "shield", "Allow, ask or deny"),
            (self.mcp, "MCP servers", "plug", "Tools from other programs"),
            (self.plugins, "Plugins", "bolt", "Browser, git, guards, hooks"),
            (self.skills, "Skills", "contract", "Know-how for the executor"),
            (self.search, "Web search", "globe", "Which service answers"),
            (self.shared, "Workers and storage", "settings", "What all runs share"),
        ]
        for part, title, glyph, about in listed:
            self.tabs.addWidget(part)
            self.contents.add(title, glyph, about)
        for place, (provider, page) in enumerate(self.pages.items()):
            page.standing.connect(partial(self.contents.describe, place))
            page.load((server[0],) if server and provider == show else None)
        self.contents.currentRowChanged.connect(self.tabs.setCurrentIndex)
        self.tabs.currentChanged.connect(self._turn)
        self._turn(0)
        self.done_button = Button("Done", lambda: self._tasks.replace(self._finish()), "primary")
        self.done_button.setDefault(True)
        footer = column(self.file.problem, row(self.file, self.done_button, grow=self.file), margins=(20, 12, 20, 12))
        self.file.mended.connect(self._read_again)
        self.file.look()
        heading = row(self._title, margins=(20, 16, 20, 0))
        sheet = boxed(column(heading, self.tabs, gap=0, grow=self.tabs), "surface")
        body = row(column(self.contents, margins=(4, 8, 4, 8)), sheet, gap=0, grow=sheet)
        self.setLayout(column(body, rule(), footer, gap=0, grow=body))
        self.resize(920, 640)
        if show in self.pages:
            self.tabs.setCurrentWidget(self.pages[show])
            page = self.pages[show]
            (page.url if show == "openai-chat" and not server else page.key).setFocus()

    def changeEvent(self, event: QEvent) -> None:
        """The person may be coming back from their editor."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.look_again()

    def look_again(self) -> None:
        self.file.look()
        if isinstance(page := self.tabs.currentWidget(), ValuesPage):
            page.reload()

    def _read_again(self) -> None:
        for page in self.pages.values():
            page.load(None)
        for other in (self.daily, self.search):
            other.reload()

    def _turn(self, place: int) -> None:
        self.contents.setCurrentRow(place)
        self._title.setText(self.contents.rows[place].title)

    async def _finish(self) -> None:
        """What was typed and not yet saved is saved."""
        pages: list[ProviderPage | PricesPage | DailyPage | RulesPage | SearchPage | ValuesPage] = [
            *self.pages.values(),
            self.prices,
            self.daily,
            self.rules,
            self.search,
            self.defaults,
            self.project,
            self.shared,
        ]
        for page in pages:
            if not await page.save():
                self.tabs.setCurrentWidget(page)
                return
        self.accept()

"""What new runs search the web with."""

from contextlib import suppress

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.client.setup.research import WebSearch
from workbench.core.config import BRAVE_KEY
from workbench.store.settings import SearchService
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE, Tasks
from workbench.ui.widgets.fields import Choice, Field, line
from workbench.ui.widgets.layout import column
from workbench.ui.widgets.text import Prose

_ABOUT = "What the executor of a new run searches with. Fetching a page needs no service."
_SERVICES: dict[SearchService, tuple[str, str]] = {
    "auto": ("Automatic", "The provider's own search, if the executor's model is on Anthropic's or OpenAI's server."),
    "provider": ("The provider's own", "Also at another base URL. Each search is billed to the run."),
    "searxng": ("SearXNG", "A server of your own, with its JSON format turned on."),
    "brave": ("Brave", "The Brave Search API, which needs a key."),
    "off": ("Off", "The executor gets no search tool."),
}


class SearchPage(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._search, self._tasks = hub, WebSearch(hub.workbench), Tasks(self)
        self.choice, secret = Choice(title for title, _ in _SERVICES.values()), line("Paste a key")
        self.choice.setFixedWidth(200)
        secret.setEchoMode(QLineEdit.EchoMode.Password)
        self.service, self.key = Field("Service", self.choice), Field("API key", secret)
        self.url = Field("Address", line("Such as http://localhost:8888"))
        self.overridden = Prose("", "attention")
        parts = (Prose(_ABOUT, "quiet"), self.service, self.url, self.key, self.overridden, None)
        self.setLayout(column(*parts, gap=14, margins=(20, 16, 20, 8)))
        self._saved = self._wanted()
        self._show_fields()
        self.choice.currentIndexChanged.connect(self._show_fields)
        self.setEnabled(False)
        self.reload()

    def reload(self) -> None:
        self._tasks.spawn(self._load())

    async def save(self) -> bool:
        wanted, key = self._wanted(), self.key.text
        try:
            if wanted != self._saved:
                await self._hub.call(lambda: self._search.set(*wanted))
                self._saved = wanted
            if key and wanted[0] == "brave":
                kept = await self._hub.call(lambda: self._search.set_key(key))
                self.key.write("")
                if not kept:  # the dialog stays open once, so that this is read
                    lasting = f"This system has no keyring, so the key lasts only for now. Set {BRAVE_KEY} to keep it."
                    self.key.hint.say(lasting, "attention")
                    return False
        except MENDABLE as error:
            (self.url if wanted[0] == "searxng" else self.service).complain(str(error))
            return False
        return True

    def _wanted(self) -> tuple[SearchService, str | None]:
        service = list(_SERVICES)[self.choice.currentIndex()]
        return service, (self.url.text or None) if service == "searxng" else None

    def _show_fields(self) -> None:
        service, _ = self._wanted()
        self.service.hint.say(_SERVICES[service][1])
        self.url.setVisible(service == "searxng")
        self.key.setVisible(service == "brave")

    async def _load(self) -> None:
        try:
            now, has_key = await self._hub.call(lambda: (self._search.read(), self._search.has_key()))
        except MENDABLE as error:
            self.service.complain(str(error))
            return
        self.choice.setCurrentIndex(list(_SERVICES).index(now.service))
        self.url.write(now.url or "" if now.service == "searxng" else "")
        self.key.hint.say("A key is set." if has_key else "No key is set.")
        self._saved = self._wanted()
        self.service.complain("")
        self.setEnabled(True)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._tasks.spawn(self._show_override())

    async def _show_override(self) -> None:
        hub = self._hub
        with suppress(*MENDABLE):
            found = await hub.call(lambda: hub.workbench.effective(hub.project()))
            origin = found.origins(("search", "service"))[0]
            said = f"{origin.where} overrides this, with {found.settings.search.service}."
            self.overridden.say(said if origin.source in ("environment", "project") else "")

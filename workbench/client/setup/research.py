"""Research on the web: the search service, and the pages that a run fetched."""

from workbench.client.run import Run
from workbench.client.workbench import Workbench
from workbench.core.config import BRAVE_KEY
from workbench.core.errors import BadInput
from workbench.core.policy.addresses import host_of
from workbench.core.results import Page
from workbench.store import keys
from workbench.store.settings import SearchService, SearchSettings, change_setting


def page_text(run: Run, page: Page) -> str:
    """Of one of `run.state().pages`. It is untrusted."""
    return run.objects.get(page.ref).decode()


class WebSearch:
    """What new runs search with."""

    def __init__(self, workbench: Workbench) -> None:
        self._workbench, self._link = workbench, workbench.link

    def read(self) -> SearchSettings:
        return self._workbench.settings().search

    def set(self, service: SearchService, url: str | None = None) -> None:
        self._link.refuse_agents()
        if url and (not host_of(url) or service not in ("searxng", "brave")):
            raise BadInput(
                "Only searxng and brave take an address. It starts with http:// or https://, and has no password."
            )
        if service == "searxng" and not url:
            raise BadInput("SearXNG needs the address of its server.")
        change_setting(self._workbench.home, ("search",), {"service": service, **({"url": url.strip()} if url else {})})

    def has_key(self) -> bool:
        """For Brave."""
        held = self._link.environ.get(BRAVE_KEY) or self._link.keys.get(keys.variable_account(BRAVE_KEY))
        return bool(held or keys.saved_variable(BRAVE_KEY))

    def set_key(self, key: str) -> bool:
        """Whether the OS keyring has it now. If not, it lasts as long as this process and the service do."""
        self._link.refuse_agents()
        self._link.keys[keys.variable_account(BRAVE_KEY)] = key.strip()
        try:
            keys.save_variable(BRAVE_KEY, key.strip())
        except keys.NoKeyring:
            return False
        return True

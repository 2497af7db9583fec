"""The toolboxes that come with the product: research, skills, and the run's MCP servers."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from workbench.api.tools import Toolbox
from workbench.core.calling.redirection import redirect
from workbench.core.config import RunConfig
from workbench.core.results import Page
from workbench.store import keys
from workbench.store.home import Home
from workbench.store.objects import ObjectStore
from workbench.tools.mcp.servers import Ground, Servers
from workbench.tools.mcp.sources import sources
from workbench.tools.skills import SkillToolbox
from workbench.tools.web.toolbox import WebToolbox
from workbench.workspace.running.orphans import run_mark


class Outfit:
    def __init__(
        self,
        config: RunConfig,
        home: Home,
        run: str,
        objects: ObjectStore,
        handed: Mapping[str, str],
        secrets: Callable[[], Sequence[str]],
        pages: Callable[[], Mapping[str, Page]],
    ) -> None:
        """`handed` is what clients have given the worker, in memory. It grows."""
        self._config, self._handed = config, handed
        self._saved: dict[str, str] = {}
        mark, network = run_mark(home.scratch(run)), config.sandbox.network
        moved = partial(redirect, config=config.model_copy(update={"former": (*config.former, config.project)}))
        ground = Ground(home, config.workspace, config.environment, self._variable, mark, secrets, network, moved)
        self.servers = Servers(ground, lambda: [] if config.trial else sources(home, config.project, config.mcp_files))
        self.skills = SkillToolbox(None if config.trial else home, config.workspace, config.environment, config.project)
        self._web = WebToolbox(config, objects, pages, self._variable, secrets)

    def secrets(self) -> list[str]:
        return [*self.servers.hidden, *self._saved.values()]

    async def learn_secrets(self) -> None:
        """Before anything runs, since a command may print a file that holds one."""
        await asyncio.to_thread(self.servers.read)

    async def toolboxes(self) -> tuple[Sequence[Toolbox], Sequence[str]]:
        servers, problems = await self.servers.toolboxes()
        return [self._web, self.skills, *servers], problems

    async def close(self) -> None:
        await self.servers.close()

    def _variable(self, name: str) -> str | None:
        known = self._handed.get(keys.variable_account(name), self._config.environment.get(name))
        if known is None and (known := keys.saved_variable(name)):
            self._saved = {**self._saved, name: known}
        return known

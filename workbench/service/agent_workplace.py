"""A workplace in which outside agent programs make their own calls."""

import uuid
from collections.abc import Sequence

from workbench.agents.crew import Crew
from workbench.agents.hosting import Premises
from workbench.api.workplace import View
from workbench.core.config import Provider
from workbench.core.messages import Role, ToolCall
from workbench.core.money import Price
from workbench.core.results import ToolResult
from workbench.tools.workplace import LocalWorkplace
from workbench.workspace import faults
from workbench.workspace.site import Site


class AgentWorkplace(LocalWorkplace):
    _crew: Crew | None = None

    def hire(self, secrets: set[str]) -> Crew:
        """The tokens of the agents' logins are added to `secrets`."""
        premises = Premises(self._config, self._site_for_agents, self._objects.get, self._store, secrets)
        self._crew = Crew(premises, self._secrets, _price)
        return self._crew

    async def run_tool(self, role: Role, call: ToolCall, view: View | None, *, outside: bool = False) -> ToolResult:
        run = super().run_tool
        if not call.agent or not self._crew:
            return await run(role, call, view, outside=outside)
        if role == "executor" and call.agent.changes:
            self._outside = uuid.uuid4().hex
        # Only an agent has tools as manager. They only look, as the auditor's do.
        as_role: Role = "auditor" if role == "manager" else role
        return await self._crew.run(call, lambda: run(as_role, call, view, outside=outside), outside=outside)

    def background(self) -> Sequence[str]:
        return [*super().background(), *(self._crew.background() if self._crew else ())]

    async def close(self) -> None:
        if self._crew:
            await self._crew.close()
        await super().close()

    async def _site_for_agents(self) -> Site:
        await self._know_live_folders()
        return await self._ready()

    def _store(self, content: bytes) -> str:
        with faults.explained(self._workspace):
            ref = self._objects.put(content)
            self._objects.flush()
        return ref


def _price(provider: Provider, name: str, base_url: str | None) -> Price | None:
    from workbench.providers.prices import known_price

    return known_price(provider, name, base_url)

"""A run's agents, as its worker sees them. One has a session at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from workbench.agents import registry
from workbench.agents.hosting import Premises
from workbench.agents.model import AgentModel
from workbench.agents.steps import CANONICAL
from workbench.core.config import ModelChoice, Provider
from workbench.core.events import AgentLeft
from workbench.core.messages import ToolCall
from workbench.core.money import Price
from workbench.core.results import ToolResult
from workbench.core.text import excerpt, redact

_SHOWN = 12_000
_LONGEST_SECONDS = 24 * 3600
_GRACE = 5.0  # so that the agent's own time-out, which keeps its session, comes first

PriceList = Callable[[Provider, str, str | None], Price | None]


class Crew:
    def __init__(self, premises: Premises, secrets: Callable[[], Sequence[str]], prices: PriceList) -> None:
        self._premises, self._secrets, self._prices = premises, secrets, prices
        self._models: dict[ModelChoice, AgentModel] = {}

    async def model(self, choice: ModelChoice, key: str | None) -> AgentModel:
        assert choice.agent
        await self.close(but=choice)
        if choice not in self._models:
            backend = registry.backend(choice.agent.name)
            provider = backend.key_provider

            def price_of(name: str) -> Price | None:
                return self._prices(provider, name, choice.base_url) if provider else None

            self._models[choice] = AgentModel(self._premises, backend, choice, key, price_of)
        self._models[choice].key = key
        return self._models[choice]

    async def run(self, call: ToolCall, ourselves: Callable[[], Awaitable[ToolResult]], *, outside: bool) -> ToolResult:
        """An agent's own call. `ourselves` runs it with our tool of that name, for when the agent cannot."""
        for session in (model.session for model in self._models.values() if model.session):
            if not outside and (step := session.step_of(call)):
                try:
                    result = await session.run(step, call, self._seconds(call))
                except asyncio.CancelledError:
                    await session.close()
                    raise
                result = await self._bounded(result)
                step.logged = result.text
                return result
        await self.close()
        if call.is_made:
            return ToolResult(outcome="unknown", text="The agent made this call, and its result was lost.")
        if call.name in CANONICAL:
            return await ourselves()
        text = "Not run: only you can make this call, and your session could not go on with it. Make it again."
        return ToolResult(outcome="skipped", text=text)

    def background(self) -> list[str]:
        return [f"The session of {c.id}" for c, model in self._models.items() if model.session and model.session.alive]

    async def hold(self) -> None:
        """The run waits, so an agent that would work on meanwhile is ended."""
        for model in self._models.values():
            if model.session and not model.session.stands_still:
                await model.close()

    async def dismiss(self, *, answered: bool) -> AgentLeft | None:
        left = [rest for model in self._models.values() if (rest := await model.dismiss(answered=answered))]
        for other in left[1:]:  # one took over from another in this turn
            first, costs = left[0], (left[0].nano_usd, other.nano_usd)
            nano_usd = None if None in costs else sum(filter(None, costs))
            merged = {"usage": first.usage + other.usage, "nano_usd": nano_usd, "calls": first.calls + other.calls}
            left[0] = first.model_copy(update=merged)
        return left[0] if left else None

    async def close(self, but: ModelChoice | None = None) -> None:
        for choice, model in self._models.items():
            if choice != but:
                await model.close()

    def _seconds(self, call: ToolCall) -> float:
        asked = call.arguments.get("timeout") if call.name == "shell" else None
        usual = self._premises.config.limits.command_seconds
        return (min(asked, _LONGEST_SECONDS) if isinstance(asked, int | float) and asked > 0 else usual) + _GRACE

    async def _bounded(self, result: ToolResult) -> ToolResult:
        text = redact(result.text.encode(errors="replace").decode(), self._secrets())
        if len(text) <= _SHOWN:
            return result.model_copy(update={"text": text})
        ref = await asyncio.to_thread(self._premises.store, text.encode())
        return result.model_copy(update={"text": excerpt(text, _SHOWN), "output_ref": ref})

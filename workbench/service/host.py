"""What a worker gives its engine from outside the run: models and keys, rules, the folder and the day's money."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from workbench.agents import registry
from workbench.agents.crew import Crew
from workbench.api.model import Model
from workbench.core.budget import Allowance
from workbench.core.config import ModelChoice, Pool, RunConfig
from workbench.core.events import AgentLeft, RulesRead
from workbench.core.messages import Delta
from workbench.extensions.running import RunPlugins
from workbench.memory.for_runs import RunMemory
from workbench.service.switchboard import Switchboard
from workbench.store import keys
from workbench.store.control import Control
from workbench.store.database import StoreError
from workbench.store.home import Home
from workbench.store.ledger import Ledger
from workbench.store.objects import ObjectStore
from workbench.store.rulebook import Rulebook


class WorkerHost:
    def __init__(
        self, home: Home, control: Control, run: str, config: RunConfig, objects: ObjectStore, board: Switchboard
    ) -> None:
        self._rulebook, self._ledger = Rulebook(home, config.project), Ledger(home, control)
        self._control, self._run, self._config, self._objects, self._board = control, run, config, objects, board
        self._models: dict[ModelChoice, tuple[str | None, Model]] = {}
        self._keys: dict[ModelChoice, str | None] = {}
        self._handed: dict[str, str] = {}  # as they were at the last search
        self.seen: set[str] = set()  # every secret so far
        self.crew: Crew | None = None
        self._has_folder = False
        self.more_secrets: Callable[[], Sequence[str]] = tuple
        self.memory = RunMemory(home, run)
        self.plugins = RunPlugins(home, run, config, objects, registry.register)

    async def find_keys(self) -> None:
        """Before any tool runs, so that every key is known and can be hidden; and again after each hold."""
        handed = dict(self._board.keys)
        for choice in set(self._config.models.all()):
            if provider := registry.key_provider(choice):
                self._keys[choice] = await asyncio.to_thread(keys.find, provider, choice.base_url, handed)
        self._handed = handed
        self.seen.update(filter(None, self._keys.values()))

    async def model(self, choice: ModelChoice) -> Model:
        if self._handed != self._board.keys:
            await self.find_keys()
        key, opened = self._keys.get(choice), self._models.get(choice)
        if self.crew:
            if choice.agent:
                return await self.crew.model(choice, key)
            await self.crew.close()  # a fallback or a stronger model has taken over
        if opened is None or opened[0] != key:
            if opened:
                await opened[1].close()
            opened = self._models[choice] = key, self._open(choice, key)
        return opened[1]

    def secrets(self) -> Sequence[str]:
        self.seen.update(self._board.keys.values())
        return sorted({*self.seen, *self.more_secrets()}, key=len, reverse=True)  # one may hold another

    def now(self) -> float:
        return time.time()

    def show(self, delta: Delta) -> None:
        self._board.show(delta)

    def claim_folder(self) -> str | None:
        holder = None if self._has_folder else self._control.claim(self._run, self._config.workspace)
        self._has_folder = holder is None
        return holder

    def release_folder(self) -> None:
        self._has_folder = False
        self._control.release(self._run)

    def changed_rules(self, known: RulesRead) -> RulesRead | None:
        return self._rulebook.changed(known)

    def has_daily_cap(self) -> bool:
        return self._ledger.cap() is not None

    def reserve(self, least: int, most: int, pool: Pool | None = None) -> Allowance:
        return self._ledger.reserve(self._run, least, most, pool)

    def settle(self, nano_usd: int) -> None:
        with suppress(StoreError):  # the reservation stands then, which is never too little
            self._ledger.settle(self._run, nano_usd)

    def charge(self, nano_usd: int, pool: Pool | None = None) -> None:
        with suppress(StoreError):
            self._ledger.charge(self._run, nano_usd, pool)

    async def dismiss_agent(self, *, answered: bool) -> AgentLeft | None:
        return await self.crew.dismiss(answered=answered) if self.crew else None

    async def close(self) -> None:
        for _, model in self._models.values():
            await model.close()

    def _open(self, choice: ModelChoice, key: str | None) -> Model:
        if choice.provider == "scripted":
            from workbench.demo.liar import LIAR, Liar
            from workbench.demo.model import ScriptedModel

            if choice.name == LIAR:
                return Liar(self._config.trial.repeat if self._config.trial else 1)
            return ScriptedModel(choice.name)
        if choice.provider == "plugin":
            return self.plugins.open_model(choice)
        from workbench.providers.registry import open_model

        return open_model(choice, key, self._objects.get)

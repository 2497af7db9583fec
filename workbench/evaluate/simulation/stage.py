"""What stands in for the world in a simulation: the clock, the queue of events, and a log that waits for no disk."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from workbench.api.model import Model
from workbench.core.commands import Command, WakeUp
from workbench.core.config import ModelChoice, RunConfig
from workbench.core.errors import BadInput
from workbench.core.messages import Delta, Reply, Request
from workbench.core.state import State
from workbench.evaluate.simulation.puppet import Puppet
from workbench.evaluate.simulation.scenario import Scenario, arrivals
from workbench.service.adapters import RunJournal
from workbench.service.host import WorkerHost
from workbench.service.switchboard import Switchboard
from workbench.store.control import Control
from workbench.store.home import Home
from workbench.store.objects import ObjectStore


class VirtualHost(WorkerHost):
    """Its clock moves only while a model thinks, or when it is set."""

    def __init__(
        self, home: Home, run: str, config: RunConfig, objects: ObjectStore, board: Switchboard, scenario: Scenario
    ) -> None:
        super().__init__(home, Control(home), run, config, objects, board)
        self.clock, self.scenario = scenario.begins, scenario
        self.on_tick: Callable[[], None] = lambda: None

    def now(self) -> float:
        return self.clock

    async def model(self, choice: ModelChoice) -> Model:
        scripted = choice.provider == "scripted"
        return _Timed(Puppet(self.scenario.script, self.now) if scripted else await super().model(choice), self)


class _Timed:
    def __init__(self, model: Model, host: VirtualHost) -> None:
        self._model, self._host = model, host

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        began, fixed = time.monotonic(), self._host.scenario.thinking
        reply = await self._model.reply(request, on_delta)
        self._host.clock += time.monotonic() - began if fixed is None else fixed
        self._host.on_tick()
        return reply

    async def close(self) -> None:
        """The host closes the real one."""


class Outside:
    """Implements `api.journal.Inbox`. The scenario's events arrive as the clock passes them."""

    def __init__(self, host: VirtualHost, workspace: Path) -> None:
        self._host, self._workspace = host, workspace
        self.ahead = deque(arrivals(host.scenario))
        self.commands: deque[Command] = deque()
        self._settled = 0

    def next(self) -> tuple[str, Command] | None:
        while not self.commands and self.ahead and self.ahead[0].at <= self._host.clock:
            arrival = self.ahead.popleft()
            write_files(self._workspace, arrival.write)
            self.commands += [WakeUp(text=arrival.text, source="simulation")] if arrival.text.strip() else []
        return (f"simulated-{self._settled}", self.commands[0]) if self.commands else None

    def settle(self, command: str, rejection: str | None) -> None:
        self.commands.popleft()
        self._settled += 1

    async def wait(self) -> None:
        await asyncio.sleep(0.25)


class UnlistedJournal(RunJournal):
    """The service must not ring a virtual alarm, so the run is listed only once it has ended."""

    def index(self, state: State) -> None:
        if state.ended:
            super().index(state)

    def _index_later(self, state: State | None) -> None:
        """There is nothing to catch up with."""


def write_files(workspace: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = (workspace / name).resolve()
        try:
            if not path.is_relative_to(workspace):  # the agent may have put a link there
                raise BadInput(f"The scenario's file {name} now leads outside the workspace.")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise BadInput(f"The scenario's file {name} cannot be written: {error.strerror}.") from error

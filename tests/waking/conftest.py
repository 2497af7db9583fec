import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.model_server import Say
from tests.support.runs import Script
from workbench.core.agenda import Standing
from workbench.service.host import WorkerHost

ZONE = "Europe/Berlin"
FOREVER = ("sleep", {"until": "2199-01-01T00:00:00Z", "reason": "Nothing to do."})


class Agent:
    """A scripted standing agent on a real worker in this process, whose clock the test sets."""

    def __init__(self, desk, monkeypatch):
        self.desk, self.now, self.run = desk, 0.0, None
        self.plans = []  # the manager's steps for its next turns; without any, it sleeps on
        self.script = Script()
        self.script.before = self._manager
        self._turns = {}
        monkeypatch.setattr(WorkerHost, "now", lambda _: self.now)
        monkeypatch.setattr("workbench.client.starting.founding.time", self)

    def time(self):
        return self.now

    def set_clock(self, text):
        self.now = datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(ZONE)).timestamp()

    async def start(self, at, **more):
        self.set_clock(at)
        self.run = await self.desk.play(self.script, **{"standing": Standing(), "time_zone": ZONE, **more})
        return self.run

    async def tell(self, command=None):
        await self.desk.go_on(self.run, command)
        return self.run.state()

    async def next_wake(self):
        self.now = self.run.state().alarm
        await self.tell()
        return f"{datetime.fromtimestamp(self.now, ZoneInfo(ZONE)):%m-%d %H:%M %Z}"

    @property
    def briefing(self):
        return self.desk.seen("manager")[-1].opening

    def _manager(self, seen):
        if seen.role != "manager":
            return None
        number = re.findall(r"This is round (\d+)", seen.opening)[-1]
        if number not in self._turns:
            self._turns[number] = self.plans.pop(0) if self.plans else []
        steps = self._turns[number]
        return Say(calls=[steps[seen.steps] if seen.steps < len(steps) else FOREVER])


@pytest.fixture
def agent(desk, monkeypatch):
    agent = Agent(desk, monkeypatch)
    yield agent
    if agent.run:
        assert agent.run.debugger.replay().diverged_at is None

"""The memory as one run's worker sees it."""

import asyncio
from contextlib import closing, suppress

from workbench.core import events as e
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Role
from workbench.core.state import State
from workbench.memory.finding import Finder
from workbench.memory.items import USER
from workbench.memory.learning import catch_up, learn
from workbench.memory.revision import revising
from workbench.store.home import Home
from workbench.store.log.reader import LogReader
from workbench.store.settings import settings_or_defaults

_BEGINNINGS = [event.kind for event in (e.RunCreated, e.FollowUpGiven, e.WokeUp)]


class RunMemory:
    """Trouble with it never stops the run."""

    def __init__(self, home: Home, run: str) -> None:
        self._home, self._run, self._finder = home, run, Finder(home)

    async def retrieve(self, state: State, role: Role, share: float) -> e.MemoryRetrieved | None:
        if role == "auditor" or state.config.simulated or state.config.trial:
            return None  # an auditor judges by what it sees, and a simulation or a trial must be repeatable
        scopes, shelf = (state.config.project, USER), self._finder.shelf
        try:
            if not set(scopes).isdisjoint(shelf.automatic()):
                await asyncio.to_thread(catch_up, self._home)
            if not shelf.count(scopes, ["approved"]) or not (text := self._topic(state, role)):
                return None
            if not (tokens := int(settings_or_defaults(self._home).memory_tokens * share)):
                return None
            return await asyncio.to_thread(self._finder.retrieve, text, scopes, role, tokens)
        except WorkbenchError as error:
            return e.MemoryRetrieved(role=role, note=f"The memory cannot be read. {error}")

    def note_use(self, state: State, retrieved: e.MemoryRetrieved) -> None:
        with suppress(WorkbenchError), revising(self._home) as revision:  # `learn` notes it again
            revision.note_use(self._run, e.Record(state.seq, state.at, state.round, retrieved))

    def learn(self, log: LogReader, state: State) -> None:
        with suppress(WorkbenchError):  # the mark has not moved, so `catch_up` does it later
            learn(self._home, self._run, log, state)

    def _topic(self, state: State, role: Role) -> str:
        """Empty for a manager that has assigned work since its start, follow-up or wake."""
        if role == "executor" and state.work:
            contract = state.work.contract
            return "\n".join([contract.goal, *(f"{c.text} {c.check or ''}" for c in contract.criteria)])
        with closing(LogReader(self._home.log(self._run))) as log:
            latest = log.before(state.seq + 1, 1, kinds=[*_BEGINNINGS, e.ContractAssigned.kind])[0].event
        news = [*state.follow_ups[-1:], *(wake.text[:500] for wake in state.agenda.wakes[-3:])]
        return "\n".join([*news, state.config.goal]) if latest.kind in _BEGINNINGS else ""

"""An agent program as a `Model`: a reply is its next call, and running that call is letting it go ahead."""

from collections.abc import Callable
from pathlib import Path

from workbench.agents import telling
from workbench.agents.hosting import Crashed, Premises, live
from workbench.agents.meter import Meter, PriceOf
from workbench.agents.overseer import Listener
from workbench.agents.session import Session
from workbench.agents.steps import Step
from workbench.api.agent import Backend
from workbench.api.model import ModelError
from workbench.core.calling.calls import subject
from workbench.core.config import ModelChoice
from workbench.core.events import AgentLeft
from workbench.core.messages import Delta, Reply, Request
from workbench.core.text import one_line

_MOST_FALSE_STARTS = 2
_MOST_UNLOGGED = 50


class AgentModel:
    def __init__(
        self, premises: Premises, backend: Backend, choice: ModelChoice, key: str | None, price_of: PriceOf
    ) -> None:
        assert choice.agent
        self._premises, self._backend, self._abilities = premises, backend, choice.agent.abilities
        self.choice, self.key = choice, key
        self._meter = Meter(choice, price_of)
        self.session: Session | None = None
        self._false_starts = 0
        self._failure: ModelError | None = None

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        if not request.tools:  # a summary that an API model had left to write; a retelling is bounded anyway
            return self._billed(Reply())
        if failure := self._failure:
            self._failure = None
            raise failure
        try:
            step = await self._next(request, on_delta)
        except BaseException as error:
            await self.close()
            if not isinstance(error, ModelError) or not self._meter.owes:
                raise
            self._failure, step = error, Step("pause")  # the failure may hold the run for good, so the bill goes first
        blocks = (*step.said, step.call) if step.call else step.said
        return self._billed(Reply(blocks=blocks, stop="pause" if step.kind == "pause" else "end"))

    async def close(self) -> None:
        """Ends the session. The next reply starts another, which is told the turn so far."""
        if self.session:
            await self.session.close()

    async def dismiss(self, *, answered: bool) -> AgentLeft | None:
        """At the end of a turn. Returns what the log still lacks."""
        session = self.session
        if session is None:
            return None
        if answered:
            await session.wind_down()
        await session.close()
        self.session = self._failure = None
        bill = self._meter.take(last=True)
        calls = [one_line(f"{s.call.name} {subject(s.call)}", 300) for s in session.backlog if s.call]
        if not bill.usage.total and bill.nano_usd == 0 and not calls:
            return None
        role, unlogged = session.request.role, tuple(calls[:_MOST_UNLOGGED])
        return AgentLeft(role=role, model=self.choice.id, calls=unlogged, **bill._asdict())

    async def _next(self, request: Request, on_delta: Callable[[Delta], None]) -> Step:
        assert request.seat
        session = self.session
        if session and not (session.alive and session.tell(request)):
            await session.close()
        if not session or not (session.alive or session.backlog):
            session = self.session = self._start(request)
        try:
            step = await session.next(request.seat, on_delta)
        except Crashed as crash:
            # One that has worked is worth starting again. One that never gets going needs a person.
            self._false_starts += session.current is None
            hopeless = self._false_starts >= _MOST_FALSE_STARTS
            raise ModelError("rejected" if hopeless else "transient", str(crash)) from crash
        except ModelError as error:
            if error.problem == "context":  # its context is its own to shorten, so ours is not compacted for it
                raise ModelError("transient" if session.current else "rejected", str(error)) from error
            raise
        self._false_starts = 0
        return step

    def _start(self, request: Request) -> Session:
        self._meter.restart()
        folder = Path(self._premises.config.workspace) if request.role == "executor" else None
        ours = {tool.name for tool in telling.served(request, self._abilities)}
        listener = Listener(self._abilities, self._meter, ours, folder)
        life = live(self._premises, self._backend, self.choice, self.key, request, listener)
        return Session(self._abilities, self._meter, listener, request, life)

    def _billed(self, reply: Reply) -> Reply:
        return reply.model_copy(update=self._meter.take()._asdict())

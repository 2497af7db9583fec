"""The engine's side of a session: one step at a time, and an answer to each."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench.agents.meter import Meter
from workbench.agents.overseer import Listener
from workbench.agents.steps import Step, settle
from workbench.api.agent import Abilities, Allow, Deny
from workbench.core.messages import Delta, Request, Seat, ToolCall, ToolMessage, UserMessage
from workbench.core.results import ToolResult

_LAST_WORDS_SECONDS = 15.0
_OVERTAKEN_SECONDS = 5.0  # that a call may go on after the agent has turned to its next one
_LOST = "Outcome unknown: the agent's session ended during this call. It may have had none, some or all of its effect."


class Session:
    def __init__(
        self, abilities: Abilities, meter: Meter, listener: Listener, request: Request, life: Coroutine[Any, Any, None]
    ) -> None:
        self.abilities, self.request, self._meter, self._listener = abilities, request, meter, listener
        self.current: Step | None = None  # the step that the engine works on
        self._closing = False
        self._life = asyncio.create_task(life)
        self._life.add_done_callback(lambda _: listener.news.set())

    @property
    def alive(self) -> bool:
        return not self._life.done()

    @property
    def backlog(self) -> list[Step]:
        """Calls that it has made, and that the log lacks."""
        return [step for step in self._listener.steps if step.kind == "made"]

    @property
    def stands_still(self) -> bool:
        steps = filter(None, (self.current, *self._listener.steps))
        return self.abilities.step or any(s.kind in ("ask", "served", "idle") and not s.answer.done() for s in steps)

    async def next(self, seat: Seat, on_delta: Callable[[Delta], None]) -> Step:
        """Raises what the backend raised, once nothing that it did is left to log."""
        listener, deadline = self._listener, time.monotonic() + seat.seconds
        for kind, pieces in () if listener.steps else listener.said:
            on_delta(Delta(kind, "".join(pieces)))
        listener.show = on_delta
        try:
            while not listener.steps:
                if self._meter.reaches(seat) or time.monotonic() >= deadline:
                    listener.add(Step("pause"))
                elif self.alive:
                    await self._news(deadline)
                else:
                    self._life.result()
                    listener.rest()
        finally:
            listener.show = None
        self.current = listener.steps.popleft()
        return self.current

    def tell(self, request: Request) -> bool:
        """Passes on what the request adds to the last one. False if that cannot be done, or the past has changed."""
        old, step, self.request = self.request, self.current, request
        known = len(old.messages)
        if not step or (request.system, request.tools, request.messages[:known]) != (
            old.system,
            old.tools,
            old.messages,
        ):
            return False
        result = next((each for each in request.messages[known:] if isinstance(each, ToolMessage)), None)
        notes = [each.text for each in request.messages[known:] if isinstance(each, UserMessage)]
        whole = "\n\n".join([result.text, *notes] if result else notes)
        if step.kind == "idle":
            return settle(step.answer, whole or "Go on.")
        if not result:
            return not notes
        if step.kind == "served":
            return settle(step.answer, replace(result, text=whole))
        if step.logged is None:  # the engine did not let it go ahead
            if step.kind != "ask" or not self.abilities.reasons:
                return False
            settle(step.result, ToolResult(outcome="denied", text=whole))
            settle(step.notes, "")
            return settle(step.answer, Deny(whole))
        if not result.text.endswith(step.logged):
            return False  # it has seen another result than the log's
        extra = "\n\n".join(filter(None, [result.text.removesuffix(step.logged).strip(), *notes]))
        if extra and not (self.abilities.notes and step.result.done()):
            return False
        return settle(step.notes, extra) or not extra

    def step_of(self, call: ToolCall) -> Step | None:
        """If the agent itself can make the call as it now stands, or has made it."""
        step = self.current
        if not step or not step.call or step.call.id != call.id or step.logged is not None:
            return None
        if step.kind == "made":
            return step
        can_go = self.alive and not step.answer.done()
        return step if can_go and (self.abilities.edit or call.arguments == step.call.arguments) else None

    async def run(self, step: Step, call: ToolCall, seconds: float) -> ToolResult:
        assert step.call
        settle(step.answer, Allow(None if call.arguments == step.call.arguments else call.arguments))
        deadline, overtaken = time.monotonic() + seconds, False
        while not step.result.done() and self.alive and time.monotonic() < deadline:
            if not overtaken and any(other.kind != "made" for other in self._listener.steps):
                patience = 0 if self.abilities.asks_ahead else _OVERTAKEN_SECONDS
                deadline, overtaken = min(deadline, time.monotonic() + patience), True
            await self._news(deadline)
        if step.result.done():
            return step.result.result()
        if not self.alive:
            return ToolResult(outcome="unknown", text=_LOST)
        if overtaken:
            return ToolResult(outcome="unknown", text="The agent went on before this call ended. Its result follows.")
        await self.close()
        return ToolResult(outcome="timeout", text=f"[Timed out after {seconds:g} s, and ended with its children.]")

    async def wind_down(self) -> None:
        """Many agents report their usage only when their reply has ended."""
        self._listener.release(self.current)
        await asyncio.wait([self._life], timeout=_LAST_WORDS_SECONDS)

    async def close(self) -> None:
        if not self._closing:  # a second cancel would cut its cleaning up short
            self._closing = True
            self._life.cancel()
        await asyncio.wait([self._life])
        if not self._life.cancelled():
            self._life.exception()  # nobody is left to hear of it
        self._listener.steps = deque(self.backlog)

    async def _news(self, deadline: float) -> None:
        self._listener.news.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline - time.monotonic()):
                await self._listener.news.wait()

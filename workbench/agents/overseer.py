"""The agent's side of a session: all that it says and wants becomes a queue of steps."""

import asyncio
from collections import deque
from collections.abc import Callable, Container
from pathlib import Path
from typing import Literal, cast

from workbench.agents.meter import Meter
from workbench.agents.steps import Step, own_call, served_call, settle
from workbench.agents.telling import call_in
from workbench.api.agent import Abilities, Allow, Call, Deny
from workbench.core.messages import Delta, Json, Stage, Text, Thinking, ToolMessage
from workbench.core.money import Usage
from workbench.core.results import ToolResult

OVER = "Your turn is over. Make no further call, and end your reply now."


class Listener:
    """Implements `api.agent.Overseer`."""

    def __init__(self, abilities: Abilities, meter: Meter, ours: Container[str], folder: Path | None) -> None:
        self._abilities, self._meter, self._ours, self._folder = abilities, meter, ours, folder
        self.steps: deque[Step] = deque()
        self.news = asyncio.Event()
        self.show: Callable[[Delta], None] | None = None
        self.said: list[tuple[Literal["text", "thinking"], list[str]]] = []
        self._calls: dict[str, Step] = {}  # by the agent's own ids
        self._over = asyncio.Event()

    def say(self, kind: Literal["text", "thinking"], text: str) -> None:
        if not self.said or self.said[-1][0] != kind:
            self.said.append((kind, []))
        self.said[-1][1].append(text)
        if self.show:
            self.show(Delta(kind, text))

    def used(self, usage: Usage, nano_usd: int | None = None, model: str | None = None) -> None:
        self._meter.report(usage, nano_usd, model)
        self.news.set()

    async def ask(self, call: Call) -> Allow | Deny:
        if self._over.is_set():
            return Deny(OVER)
        if early := self._calls.get(call.id):  # it was announced as under way, and now asks after all
            settle(early.result, ToolResult(outcome="skipped", text="Not made yet: the agent asks first."))
            if early.kind == "made" and early in self.steps:
                self.steps.remove(early)
                self.said[:0] = [(block.type, [block.text]) for block in early.said]
        return cast(Allow | Deny, await self._own("ask", call, "asks").answer)

    def began(self, call: Call) -> None:
        if call.id not in self._calls:
            self._own("made", call, "unasked")

    def ended(self, call: Call, result: ToolResult) -> asyncio.Future[str]:
        step = self._calls.get(call.id)
        if step is None:
            step = self._own("made", call, "past" if result.outcome == "invalid" else "unasked")
        elif step.logged is not None and not step.result.done():  # the engine went on without its result
            step = self._own("made", call, "past")
        elif step.kind == "ask" and not step.answer.done():  # it gave up on its question
            step.answer.cancel()
        settle(step.result, result)
        if self._over.is_set():
            settle(step.notes, "")
        self.news.set()
        return step.notes

    async def serve(self, name: str, arguments: Json) -> ToolMessage:
        if self._over.is_set():
            return ToolMessage("", OVER)
        return cast(ToolMessage, await self.add(Step("served", served_call(name, arguments))).answer)

    async def idle(self) -> str | None:
        if self._over.is_set():
            return None
        return cast(str | None, await self.rest().answer)

    async def over(self) -> None:
        await self._over.wait()

    def rest(self) -> Step:
        words = "".join(piece for kind, pieces in self.said if kind == "text" for piece in pieces)
        return self.add(Step("idle", None if self._abilities.mcp else call_in(words)))

    def add(self, step: Step) -> Step:
        texts = ((kind, "".join(pieces)) for kind, pieces in self.said)
        step.said = tuple((Text if kind == "text" else Thinking)(text=text) for kind, text in texts if text.strip())
        self.said = []
        self.steps.append(step)
        self.news.set()
        return step

    def release(self, current: Step | None) -> None:
        """The turn has its answer, so nothing is to wait for us any more."""
        self._over.set()
        answers = {"ask": Deny(OVER), "served": ToolMessage("", OVER)}
        for step in filter(None, (current, *self.steps, *self._calls.values())):
            settle(step.answer, answers.get(step.kind))
            settle(step.notes, "")

    def _own(self, kind: Literal["ask", "made"], call: Call, stage: Stage) -> Step:
        step = self._calls[call.id] = self.add(Step(kind, own_call(call, stage, self._ours, self._folder)))
        return step

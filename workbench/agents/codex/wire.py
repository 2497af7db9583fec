"""The app server's JSON-RPC: one message a line, with requests in both directions."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any

from workbench.agents.failures import last_words
from workbench.api.agent import Child
from workbench.core.messages import Json


class Refusal(Exception):
    """Codex answered a request with an error."""


class Wire:
    def __init__(self, child: Child) -> None:
        self._child, self._numbers = child, count(1)
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._broken: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()
        self.on_notice: Callable[[str, Json], None] = lambda method, parameters: None
        self.on_request: Callable[[str, Json], Awaitable[Json | None]] | None = None  # None is "no such method"
        self._start(self._read())

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    def send(self, **message: Any) -> None:
        if not self._child.stdin.is_closing():
            self._child.stdin.write(json.dumps(message).encode() + b"\n")

    async def request(self, method: str, parameters: Json) -> Json:
        number = next(self._numbers)
        future = self._waiting[number] = asyncio.get_running_loop().create_future()
        self.send(id=number, method=method, params=parameters)
        answer = await self.until(future)
        if error := answer.get("error"):
            raise Refusal(f"{method}: {error.get('message') if isinstance(error, dict) else error}")
        return answer.get("result") or {}

    async def until(self, future: asyncio.Future[Json]) -> Json:
        """Raises ConnectionError if Codex ends first, and whatever a handler raised."""
        either: list[asyncio.Future[Any]] = [future, self._broken]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not future.done():
            raise self._broken.result()
        return future.result()

    def _start(self, work: Any) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not self._broken.done():
            self._broken.set_result(error)

    async def _read(self) -> None:
        async for line in self._child.stdout:
            try:
                message = json.loads(line)
            except ValueError:  # a wrapper script's greeting
                continue
            match message:
                case {"method": str(method), "id": number}:
                    self._start(self._answer(number, method, message.get("params") or {}))
                    await asyncio.sleep(0)  # so that it is seen before the messages after it
                case {"method": str(method)}:
                    self.on_notice(method, message.get("params") or {})
                case {"id": int(number)} if number in self._waiting:
                    self._waiting.pop(number).set_result(message)
        raise ConnectionError(await last_words(self._child))

    async def _answer(self, number: object, method: str, parameters: Json) -> None:
        result = await self.on_request(method, parameters) if self.on_request else None
        if result is None:
            self.send(id=number, error={"code": -32601, "message": f"{method} is not available here"})
        else:
            self.send(id=number, result=result)

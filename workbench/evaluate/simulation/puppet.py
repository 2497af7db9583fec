"""A scenario's scripted manager. It reacts to what its briefing says has happened, and then sleeps for a day."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from workbench.core.clock import DAY
from workbench.core.deciding.remembering import SUMMARY_CHARACTERS
from workbench.core.messages import (
    AssistantMessage,
    Delta,
    Json,
    Reply,
    Request,
    Text,
    ToolCall,
    ToolMessage,
    UserMessage,
)
from workbench.evaluate.simulation.scenario import ScriptRule

NAME = "scenario"
_NEWS = re.compile(r"(?ms)^(?:# You have woken|# Events|New events have come).*")


class Puppet:
    def __init__(self, rules: Sequence[ScriptRule], now: Callable[[], float]) -> None:
        self._rules, self._now = rules, now

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        told = [message.text for message in request.messages if isinstance(message, UserMessage)]
        if not request.tools:  # as long as a summary may be, so that the prompt's size is not flattered
            return Reply(blocks=(Text(text=f"Scripted summary: {told[0] * 5}"[:SUMMARY_CHARACTERS]),))
        news = [found[0] for text in told if (found := _NEWS.search(text))]
        calls = [
            (call, found)
            for text in news
            for rule in self._rules
            for found in rule.when.finditer(text)
            for call in rule.calls
        ]
        place = sum(isinstance(message, AssistantMessage) for message in request.messages)
        result = next((message.text for message in reversed(request.messages) if isinstance(message, ToolMessage)), "")
        until = datetime.fromtimestamp(self._now() + DAY, UTC).isoformat(timespec="seconds")
        arguments: Json = {"tool": "sleep", "until": until, "reason": "Nothing is due."}
        if place < len(calls):
            arguments = {name: _filled(value, calls[place][1], result) for name, value in calls[place][0].items()}
        name = str(arguments.pop("tool", ""))
        return Reply(blocks=(ToolCall(id=f"call_{place}", name=name, arguments=arguments),))

    async def close(self) -> None:
        """It holds nothing."""


def _filled(value: object, found: re.Match[str], result: str) -> object:
    values = {"result": result, **{str(number): text or "" for number, text in enumerate(found.groups(), 1)}}
    return re.sub(r"\{(\w+)\}", lambda mark: values.get(mark[1], mark[0]), value) if isinstance(value, str) else value

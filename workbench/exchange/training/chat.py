"""Contexts and replies as chat templates take them: arguments as objects, and roles that alternate."""

import json
import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from workbench.core.messages import AssistantMessage, Json, Message, Text, Thinking, ToolMessage, UserMessage
from workbench.exchange.redacting import mapped
from workbench.exchange.training.steps import Step

_LARGEST_INTEGER = 2**63 - 1
_DEEPEST = 32


class Chat:
    def __init__(self, load: Callable[[str], bytes], redact: Callable[[str], str]) -> None:
        # Each context repeats the one before it.
        self.redact = lru_cache(8192)(redact)
        self._text = lru_cache(64)(lambda ref: load(ref).decode(errors="replace") if ref else "")
        self._tools = lru_cache(64)(self._schemas)

    def prompt(self, step: Step, without: Iterable[str] = ()) -> list[Json]:
        system, left_out = self._text(step.context.system_ref), set(without)
        chat: list[Json] = [{"role": "system", "content": self.redact(system)}] if system.strip() else []
        for message in step.context.messages:
            if isinstance(message, UserMessage) and (not message.text.strip() or message.text in left_out):
                continue
            said = self.message(message)
            if chat and chat[-1]["role"] == said["role"] == "user":
                chat[-1]["content"] += f"\n\n{said['content']}"
                continue
            if chat and said["role"] == "tool":
                said["name"] = _name_of(said["tool_call_id"], chat)
            chat.append(said)
        return chat

    def tools(self, step: Step) -> str:
        """As JSON text, which TRL parses. Arrow would merge the schemas' properties."""
        return self._tools(step.context.tools_ref)

    def message(self, message: Message) -> Json:
        if isinstance(message, UserMessage):
            return {"role": "user", "content": self.redact(message.text)}
        if isinstance(message, ToolMessage):
            text = message.text if message.text.strip() else "(no output)"
            return {"role": "tool", "tool_call_id": message.call_id, "content": self.redact(text)}
        return self._reply(message)

    def _reply(self, reply: AssistantMessage) -> Json:
        texts, thoughts, calls = [], [], []
        for block in reply.blocks:
            if isinstance(block, Text):
                texts += [block.text] if block.text.strip() else []
            elif isinstance(block, Thinking):
                thoughts += [block.text] if block.text.strip() else []
            else:
                function = mapped({"name": block.name, "arguments": block.arguments}, self.redact)
                calls.append({"id": block.id, "type": "function", "function": function})
        said: Json = {"role": "assistant", "content": self.redact("\n\n".join(texts))}
        if thoughts:
            said["reasoning_content"] = self.redact("\n\n".join(thoughts))
        return said | ({"tool_calls": calls} if calls else {})

    def _schemas(self, ref: str) -> str:
        functions = (
            {name: spec[name] for name in ("name", "description", "parameters")}
            for spec in json.loads(self._text(ref) or "[]")
        )
        tools = [{"type": "function", "function": mapped(function, self.redact)} for function in functions]
        return json.dumps(tools, ensure_ascii=False)


def _name_of(call_id: str, chat: list[Json]) -> str:
    calls = (call for said in reversed(chat) for call in said.get("tool_calls", ()))
    return str(next(call["function"]["name"] for call in calls if call["id"] == call_id))


def without_ids(chat: Iterable[Json]) -> list[Json]:
    """For comparing: a provider makes up new ids for the same calls."""
    return [
        said | {"tool_call_id": "", "tool_calls": [call["function"] for call in said.get("tool_calls", ())]}
        for said in chat
    ]


def loadable(value: Any, depth: int = 0) -> bool:
    """One number that the parser in `datasets` refuses would cost the whole file its arguments."""
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return depth < _DEEPEST and all(loadable(item, depth + 1) for item in items)
    if isinstance(value, float):
        return math.isfinite(value)
    return not isinstance(value, int) or abs(value) <= _LARGEST_INTEGER

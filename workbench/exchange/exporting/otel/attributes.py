"""What a span says. The conventions' names are spelled out, since the package that lists them has deprecated them."""

import json
from typing import get_args
from urllib.parse import urlsplit

from workbench.core import events as e
from workbench.core.config import Provider, RunConfig
from workbench.core.messages import Block, Json, Text, Thinking, ToolCall
from workbench.core.money import NANO
from workbench.core.summary import Summary
from workbench.core.text import excerpt
from workbench.exchange.exporting.source import PRODUCT

Attributes = dict[str, str | bool | int | float | tuple[str, ...] | None]  # None: left out
LONGEST_TEXT = 16_000  # receivers drop spans that are too large
_FINISH = {"end": "stop", "length": "length", "refusal": "content_filter", "rejected": "error", "pause": "pause"}


def of_run(summary: Summary, config: RunConfig) -> Attributes:
    """The totals have names of our own, so that summing `gen_ai.usage` over a trace counts each token once."""
    return {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": config.workflow,
        "workbench.status": summary.status,
        "workbench.reason": summary.reason,
        "workbench.scripted": summary.scripted,
        "workbench.parent": summary.parent,
        "workbench.total.input_tokens": summary.usage.input_tokens,
        "workbench.total.output_tokens": summary.usage.output_tokens,
        "workbench.total.cost_usd": summary.usage.usd,
    }


def of_agent(role: str, config_model: str) -> Attributes:
    return {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": role,
        "gen_ai.agent.id": f"{PRODUCT}/{role}",
        **of_model(config_model),
    }


def of_model(model: str) -> Attributes:
    provider, _, name = model.partition(":")
    if provider not in get_args(Provider):  # an imported run names its models as its source did
        provider, name = "unknown", model
    return {
        "gen_ai.provider.name": "openai" if provider == "openai-chat" else provider,
        "gen_ai.request.model": name or None,
    }


def of_chat(event: e.ModelRequested | e.Billed, config: RunConfig) -> Attributes:
    found = {"gen_ai.operation.name": "chat", "workbench.purpose": event.purpose, **of_model(event.model)}
    if isinstance(event, e.ModelRequested):
        found["gen_ai.request.max_tokens"] = event.reserved.output_tokens or None
    if urls := {model.base_url for model in config.models.all() if model.id == event.model and model.base_url}:
        found["server.address"] = urlsplit(urls.pop()).hostname if len(urls) == 1 else None
    return found


def of_usage(event: e.Billed) -> Attributes:
    return {
        "gen_ai.usage.input_tokens": event.usage.input_tokens,
        "gen_ai.usage.output_tokens": event.usage.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": event.usage.cached_tokens,
        "gen_ai.usage.cache_creation.input_tokens": event.usage.cache_write_tokens,
        "gen_ai.response.finish_reasons": (finish_reason(event),) if isinstance(event, e.ModelReplied) else None,
        "workbench.cost_usd": None if event.nano_usd is None else event.nano_usd / NANO,
        "workbench.estimated": event.estimated or None,
    }


def of_tool(event: e.ToolStarted | e.ToolFinished) -> Attributes:
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": event.tool,
        "gen_ai.tool.call.id": event.call_id or None,
        "gen_ai.tool.type": "extension" if event.tool.startswith("mcp__") else "function",
    }


def finish_reason(event: e.ModelReplied) -> str:
    calls = event.stop == "end" and any(isinstance(block, ToolCall) for block in event.blocks)
    return "tool_call" if calls else _FINISH[event.stop]


def text_part(text: str, kind: str = "text") -> Json:
    return {"type": kind, "content": excerpt(text, LONGEST_TEXT)}


def user_message(text: str) -> Json:
    return {"role": "user", "parts": [text_part(text)]}


def tool_message(event: e.ToolFinished) -> Json:
    part = {"type": "tool_call_response", "id": event.call_id, "response": excerpt(event.text, LONGEST_TEXT)}
    return {"role": "tool", "parts": [part]}


def reply_message(event: e.ModelReplied) -> Json:
    return {"role": "assistant", "parts": list(map(_part, event.blocks)), "finish_reason": finish_reason(event)}


def bounded(arguments: Json) -> Json:
    return {
        name: value
        if len(text := value if isinstance(value, str) else as_json(value)) <= LONGEST_TEXT
        else excerpt(text, LONGEST_TEXT)
        for name, value in arguments.items()
    }


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _part(block: Block) -> Json:
    if isinstance(block, Text | Thinking):
        return text_part(block.text, "text" if isinstance(block, Text) else "reasoning")
    return {"type": "tool_call", "id": block.id, "name": block.name, "arguments": bounded(block.arguments)}

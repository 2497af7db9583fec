"""A request, as Messages takes it."""

from workbench.core.config import Effort
from workbench.core.messages import AssistantMessage, Json, Text, Thinking, ToolCall, UserMessage
from workbench.providers.history import Result, Turn
from workbench.providers.wire import Outgoing

# For models from before adaptive thinking.
_BUDGETS: dict[Effort, int] = {
    "minimal": 1024,
    "low": 2048,
    "medium": 4096,
    "high": 8192,
    "xhigh": 16_384,
    "max": 32_768,
}


def encode(out: Outgoing) -> Json:
    messages: list[Json] = []
    for turn in out.turns:
        role = "assistant" if isinstance(turn, AssistantMessage) else "user"
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"] += _content(turn)
    system = [_text(out.request.system)] if out.request.system.strip() else []
    if out.may_use("cache_control"):
        # The last request's end is marked too: the cache is searched only twenty blocks back from a mark.
        ends = [message["content"][-1] for message in messages if message["role"] == "user"][-2:]
        for block in system + ends:
            block["cache_control"] = {"type": "ephemeral"}
    # Otherwise a long argument, such as a file, arrives in one piece after minutes of silence.
    eager = out.endpoint.is_at("anthropic.com") and out.may_use("eager_input_streaming")
    tools: list[Json] = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
        | ({"eager_input_streaming": True} if eager else {})
        for tool in out.request.tools
    ]
    if out.request.search:
        tools.append({"type": "web_search_20250305", "name": "web_search", "max_uses": 1})
    optional = {"system": system, "tools": tools, "thinking": _thinking(out), "output_config": _output_config(out)}
    body = {"model": out.model, "max_tokens": out.limit, "stream": True, "messages": messages}
    return body | {name: value for name, value in optional.items() if value}


def _thinking(out: Outgoing) -> Json | None:
    effort = out.quirks.effort
    if effort is None or not out.may_use("thinking"):
        return None
    if effort == "none":
        return {"type": "disabled"}
    if out.may_use("adaptive"):
        return {"type": "adaptive"} | ({"display": "summarized"} if out.may_use("display") else {})
    budget = min(_BUDGETS[effort], out.limit // 2)
    return {"type": "enabled", "budget_tokens": budget} if budget >= _BUDGETS["minimal"] else None


def _output_config(out: Outgoing) -> Json | None:
    effort = out.quirks.effort
    if effort is None or not out.may_use("output_config") or (effort == "none" and out.may_use("thinking")):
        return None
    # "none" gets here for a model whose thinking cannot be turned off.
    return {"effort": "low" if effort in ("none", "minimal") else effort}


def _content(turn: Turn) -> list[Json]:
    if isinstance(turn, UserMessage):
        return [_text(turn.text)]
    if isinstance(turn, Result):
        sources = [{"type": "base64", "media_type": image.media_type, "data": image.base64} for image in turn.pictures]
        images = [{"type": "image", "source": source} for source in sources]
        content = [_text(turn.text), *images] if images else turn.text
        result: Json = {"type": "tool_result", "tool_use_id": turn.call_id, "content": content}
        return [result | {"is_error": True} if turn.is_error else result]
    return [_block(block) for block in turn.blocks]


def _block(block: Text | Thinking | ToolCall) -> Json:
    if isinstance(block, Text):
        return _text(block.text)
    if isinstance(block, ToolCall):
        return {"type": "tool_use", "id": block.id, "name": block.name, "input": block.arguments}
    native = block.native or {}
    if "redacted" in native:
        return {"type": "redacted_thinking", "data": native["redacted"]}
    return {"type": "thinking", "thinking": block.text, "signature": native.get("signature", "")}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}

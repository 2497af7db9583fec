"""A request, as Responses takes it."""

import json

from workbench.core.messages import AssistantMessage, Json, Text, Thinking, ToolCall, UserMessage
from workbench.providers.history import Result, Turn
from workbench.providers.openai_common import cache_key
from workbench.providers.openai_responses.reasoning import to_item
from workbench.providers.wire import Outgoing


def encode(out: Outgoing) -> Json:
    items = [item for turn in out.turns for item in _items(turn, out)]
    body: Json = {"model": out.model, "max_output_tokens": out.limit, "stream": True, "input": items}
    if out.request.system.strip():
        body["instructions"] = out.request.system
    if out.request.tools:
        # Strict is the default here, and would make every optional argument a required one.
        loose: Json = {"type": "function", "strict": False}
        body["tools"] = [
            loose | {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in out.request.tools
        ]
    if out.request.search:
        body |= {"tools": [{"type": "web_search"}], "max_tool_calls": 1}
    if out.may_use("store"):
        body["store"] = False
    if out.may_use("include"):
        body["include"] = ["reasoning.encrypted_content"]
    if (effort := out.quirks.effort) and out.may_use("reasoning"):
        summary = {"summary": "auto"} if effort != "none" and out.may_use("summary") else {}
        body["reasoning"] = {"effort": effort, **summary}
    return body | cache_key(out)


def _items(turn: Turn, out: Outgoing) -> list[Json]:
    if isinstance(turn, UserMessage):
        return [{"type": "message", "role": "user", "content": turn.text}]
    if isinstance(turn, Result):
        images = [{"type": "input_image", "image_url": image.url, "detail": "auto"} for image in turn.pictures]
        output = [{"type": "input_text", "text": turn.text}, *images] if images else turn.text
        return [{"type": "function_call_output", "call_id": turn.call_id, "output": output}]
    return _reply(turn, out)


def _reply(reply: AssistantMessage, out: Outgoing) -> list[Json]:
    # Ids tie items to the reasoning before them: the service wants both or neither.
    tied = any("encrypted_content" in (block.native or {}) for block in reply.blocks)
    items = []
    for block in reply.blocks:
        native = block.native or {}
        if isinstance(block, Thinking):
            items.append(to_item(block))
            continue
        item = _call(block) if isinstance(block, ToolCall) else _message(block)
        if tied and "id" in native:
            item |= {"id": native["id"], "status": "completed"}
        if "phase" in native and out.may_use("phase"):
            item["phase"] = native["phase"]
        if isinstance(block, Text) and "id" not in item:
            item["content"] = block.text  # the only form that needs no id
        items.append(item)
    return items


def _call(call: ToolCall) -> Json:
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}


def _message(text: Text) -> Json:
    content = [{"type": "output_text", "text": text.text, "annotations": []}]
    return {"type": "message", "role": "assistant", "content": content}

"""A request, as Chat Completions takes it."""

import json

from workbench.core.messages import AssistantMessage, Json, Text, Thinking, ToolCall, UserMessage
from workbench.providers.history import NO_REPLY, Result
from workbench.providers.openai_chat.reasoning import to_fields
from workbench.providers.openai_common import cache_key, is_openai
from workbench.providers.wire import Outgoing

# Gemini refuses a call with no signature, and documents this one for calls that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def encode(out: Outgoing) -> Json:
    # OpenAI's reasoning models refuse the old name. Ollama and others ignore the new one without a word.
    modern = is_openai(out.endpoint) == out.may_use("usual limit name")
    limit = {"max_completion_tokens" if modern else "max_tokens": out.limit}
    body: Json = {"model": out.model, "stream": True, "messages": _messages(out), **limit}
    if out.request.tools:
        functions = [tool.model_dump(include={"name", "description", "parameters"}) for tool in out.request.tools]
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    if out.may_use("stream_options"):
        body["stream_options"] = {"include_usage": True}
    if out.quirks.effort and out.may_use("reasoning_effort"):
        body["reasoning_effort"] = out.quirks.effort
    # Claude caches only when asked, through OpenRouter too.
    if out.endpoint.is_at("openrouter.ai") and "anthropic/" in out.model and out.may_use("cache_control"):
        body["extra_body"] = {"cache_control": {"type": "ephemeral"}}
    return body | cache_key(out)


def _messages(out: Outgoing) -> list[Json]:
    messages: list[Json] = [{"role": "system", "content": out.request.system}] if out.request.system.strip() else []
    # What the user's side says after the results, as one message: many chat templates want roles to alternate.
    said: list[Json] = []

    def let_the_user_speak() -> None:
        if not said:
            return
        if messages and messages[-1]["role"] == "tool" and not out.may_use("user after tool"):
            messages.append({"role": "assistant", "content": NO_REPLY})
        plain = all(part["type"] == "text" for part in said)
        messages.append({"role": "user", "content": "\n\n".join(part["text"] for part in said) if plain else said[:]})
        said.clear()

    for turn in out.turns:
        if isinstance(turn, UserMessage):
            said.append({"type": "text", "text": turn.text})
        elif isinstance(turn, Result):
            messages.append({"role": "tool", "tool_call_id": turn.call_id, "content": turn.text})
            for picture in turn.pictures:  # a tool message holds text alone
                said.append({"type": "text", "text": f"An image from the result of call {turn.call_id}:"})
                said.append({"type": "image_url", "image_url": {"url": picture.url}})
        else:
            let_the_user_speak()
            messages.append(_reply(turn, out))
    let_the_user_speak()
    return messages


def _reply(reply: AssistantMessage, out: Outgoing) -> Json:
    text = "\n\n".join(block.text for block in reply.blocks if isinstance(block, Text))
    message: Json = {"role": "assistant", "content": text or None}
    if calls := [_call(block, out) for block in reply.blocks if isinstance(block, ToolCall)]:
        if out.endpoint.is_at("googleapis.com") and out.may_use("extra_content"):
            calls[0].setdefault("extra_content", _UNSIGNED)
        message["tool_calls"] = calls
    if not out.may_use("replies without reasoning"):
        message["reasoning_content"] = " "
    for block in reply.blocks:
        if isinstance(block, Thinking) and out.may_use("earlier reasoning"):
            message |= to_fields(block)
    return message


def _call(call: ToolCall, out: Outgoing) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    native = call.native if call.native and out.may_use("extra_content") else {}
    return {"id": call.id, "type": "function", "function": function, **native}

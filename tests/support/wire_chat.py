"""The server's side of Chat Completions."""

from collections.abc import Iterator

from tests.support.wire_script import (
    Call,
    Json,
    Say,
    Seen,
    openai_error,
    pieces,
    require,
    require_name,
    require_object,
    require_unique,
    text_of,
)
from workbench.core.money import Usage

_STOPS = {"end": "stop", "refusal": "content_filter"}


def read(body: Json, headers: dict[str, str]) -> Seen:
    messages = body["messages"]
    require(body.get("tools") != [], "tools must not be an empty list")
    require(messages and messages[-1]["role"] in ("user", "tool"), "the last message must be the user's or a tool's")
    require_unique(call["id"] for message in messages for call in message.get("tool_calls", ()))
    unanswered: set[str] = set()
    previous = ""
    for message in messages:
        role = message["role"]
        if role == "tool":
            require(message["tool_call_id"] in unanswered, f"no call has the id {message['tool_call_id']}")
            require(isinstance(message["content"], str), "a tool message holds text alone")
            unanswered.remove(message["tool_call_id"])
        else:
            require(not unanswered, f"calls without results: {sorted(unanswered)}")
            require(role != previous, "roles must alternate")  # as many local chat templates demand
            require(message.get("tool_calls") != [], "tool_calls must not be an empty list")
        require(text_of(message.get("content")).strip() or message.get("tool_calls"), f"an empty {role} message")
        for call in message.get("tool_calls", ()):
            require_name(call["id"])
            require_name(call["function"]["name"])
            require_object(call["function"]["arguments"])
            unanswered.add(call["id"])
        previous = role
    require(not unanswered, f"calls without results: {sorted(unanswered)}")

    def texts(role: str) -> list[str]:
        return [text_of(message.get("content")) for message in messages if message["role"] == role]

    return Seen(
        wire="openai-chat",
        body=body,
        headers=headers,
        system="\n".join(texts("system")),
        opening=next(iter(texts("user")), ""),
        results=texts("tool"),
        steps=len(texts("assistant")),
        tools=[tool["function"]["name"] for tool in body.get("tools", ())],
        max_output_tokens=body.get("max_completion_tokens", body.get("max_tokens")),
    )


def chunk(delta: Json, finish: str | None = None) -> Json:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": [choice]}


def stream(seen: Seen, say: Say, calls: list[Call], usage: Usage) -> Iterator[Json | str]:
    yield chunk({"role": "assistant", "content": ""})
    for piece in pieces(say.thinking):
        yield chunk({"reasoning_content": piece})
    for piece in pieces(say.text):
        yield chunk({"content": piece})
    for index, (call_id, name, arguments) in enumerate(calls):
        start = {"index": index, "id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        yield chunk({"tool_calls": [start]})
        for piece in pieces(arguments):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, "tool_calls" if calls and say.stop == "end" else _STOPS.get(say.stop, say.stop))
    if say.reports_usage and seen.body.get("stream_options", {}).get("include_usage"):
        details = {"cached_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens}
        counts = {
            "prompt_tokens": usage.input_tokens,
            "prompt_tokens_details": details,
            "completion_tokens": usage.output_tokens,
            "total_tokens": usage.total,
        }
        yield chunk({}) | {"choices": [], "usage": counts}
    yield "data: [DONE]"


error = error_event = openai_error

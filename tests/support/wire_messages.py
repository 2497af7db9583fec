"""The server's side of Anthropic's Messages."""

from collections.abc import Iterator
from uuid import uuid4

from tests.support.wire_script import (
    Call,
    Fault,
    Json,
    Say,
    Seen,
    pieces,
    require,
    require_name,
    require_unique,
    seal,
    text_of,
)
from workbench.core.money import Usage

_STOPS = {"end": "end_turn", "length": "max_tokens", "rejected": "schema_enforcement_failed"}
_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def read(body: Json, headers: dict[str, str]) -> Seen:
    turns = [(message["role"], _blocks(message["content"])) for message in body["messages"]]
    blocks = [block for _, content in turns for block in content]
    require(turns and turns[0][0] == turns[-1][0] == "user", "messages must begin and end with the user")
    require(body["max_tokens"] > body.get("thinking", {}).get("budget_tokens", 0), "max_tokens is within the budget")
    system = _blocks(body.get("system", []))
    require(sum("cache_control" in block for block in blocks + system) <= 4, "more than 4 cache breakpoints")
    require_unique(block["id"] for block in blocks if block["type"] == "tool_use")
    for block in blocks + system:
        _check_block(block, body["model"])
    unanswered: list[str] = []
    for _, content in turns:
        require(content, "all messages must have non-empty content")
        require("thinking" not in content[-1]["type"], "the final block of a message cannot be thinking")
        results = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        require(sorted(results) == sorted(unanswered), f"calls {unanswered} were followed by results {results}")
        require(all(block["type"] == "tool_result" for block in content[: len(results)]), "results must come first")
        unanswered = [block["id"] for block in content if block["type"] == "tool_use"]
    return Seen(
        wire="anthropic",
        body=body,
        headers=headers,
        system=text_of(system),
        opening=text_of(turns[0][1]),
        results=[text_of(block.get("content")) for block in blocks if block["type"] == "tool_result"],
        steps=sum(role == "assistant" for role, _ in turns),
        tools=[tool["name"] for tool in body.get("tools", ())],
        max_output_tokens=body["max_tokens"],
    )


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _check_block(block: Json, model: str) -> None:
    match block["type"]:
        case "text":
            require(block["text"].strip(), "text content blocks must contain non-whitespace text")
        case "thinking":
            require(block.get("signature") == seal(model, block["thinking"]), "Invalid `signature` in `thinking` block")
        case "tool_use":
            require_name(block["id"])
            require_name(block["name"])
            require(isinstance(block["input"], dict), "tool_use.input must be an object")
        case "tool_result":
            require(block.get("content") or not block.get("is_error"), "an error result cannot be empty")
            for part in _blocks(block.get("content") or []):
                _check_block(part, model)


def stream(seen: Seen, say: Say, calls: list[Call], usage: Usage) -> Iterator[Json | str]:
    model = seen.body["model"]
    counts = {
        "input_tokens": usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens,
        "cache_read_input_tokens": usage.cached_tokens,
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "output_tokens": min(1, usage.output_tokens),
    }
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": message | ({"usage": counts} if say.reports_usage else {})}
    yield {"type": "ping"}
    for index, (start, deltas) in enumerate(_content(model, say, calls)):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = "tool_use" if calls and say.stop == "end" else _STOPS.get(say.stop, say.stop)
    total = {"usage": {"output_tokens": usage.output_tokens}} if say.reports_usage else {}
    yield {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}} | total
    yield {"type": "message_stop"}


def _content(model: str, say: Say, calls: list[Call]) -> Iterator[tuple[Json, list[Json]]]:
    if say.thinking:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(say.thinking)]
        signature = {"type": "signature_delta", "signature": seal(model, say.thinking)}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [*deltas, signature]
    if say.text:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(say.text)]
    for call_id, name, arguments in calls:
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(arguments)]
        yield {"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas


def error(fault: Fault) -> Json:
    details = {"details": {"error_code": fault.code}} if fault.code else {}
    kind = _ERRORS.get(fault.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": fault.message} | details}


error_event = error

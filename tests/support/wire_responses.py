"""The server's side of OpenAI's Responses, with nothing stored."""

from collections.abc import Iterator
from itertools import count, pairwise
from uuid import uuid4

from tests.support.wire_script import (
    Call,
    Fault,
    Json,
    Say,
    Seen,
    openai_error,
    pieces,
    require,
    require_name,
    require_object,
    require_unique,
    seal,
    text_of,
)
from workbench.core.money import Usage

_INCOMPLETE = {"length": "max_output_tokens", "refusal": "content_filter"}


def read(body: Json, headers: dict[str, str]) -> Seen:
    items = [{"type": "message"} | item for item in body["input"]]
    require(items, "input must not be empty")
    require_unique(item["id"] for item in items if "id" in item)
    require_unique(item["call_id"] for item in items if item["type"] == "function_call")
    unanswered: set[str] = set()
    for item, following in pairwise([*items, {}]):
        match item["type"]:
            case "reasoning":
                require("encrypted_content" in item, f"Item with id '{item['id']}' not found: `store` is false")
                sealed = seal(body["model"], "\n\n".join(part["text"] for part in item["summary"]))
                require(item["encrypted_content"] == sealed, "The encrypted content could not be verified")
                require(_by_model(following), "Item of type 'reasoning' was provided without its following item")
            case "function_call":
                require_name(item["call_id"])
                require_name(item["name"])
                require_object(item["arguments"])
                unanswered.add(item["call_id"])
            case "function_call_output":
                require(item["call_id"] in unanswered, f"No tool call found for output {item['call_id']}")
                unanswered.remove(item["call_id"])
            case _:
                require(text_of(item["content"]).strip(), "a message must not be empty")
    require(not unanswered, f"No tool output found for function calls {sorted(unanswered)}")
    return Seen(
        wire="openai",
        body=body,
        headers=headers,
        system=body.get("instructions", ""),
        opening=next((text_of(item["content"]) for item in items if item.get("role") == "user"), ""),
        results=[text_of(item["output"]) for item in items if item["type"] == "function_call_output"],
        steps=sum(_by_model(item) and not _by_model(before) for before, item in pairwise([{}, *items])),
        tools=[tool["name"] if tool["type"] == "function" else tool["type"] for tool in body.get("tools", ())],
        max_output_tokens=body.get("max_output_tokens"),
    )


def _by_model(item: Json) -> bool:
    return item.get("role") == "assistant" or item.get("type") in ("reasoning", "function_call")


def stream(seen: Seen, say: Say, calls: list[Call], usage: Usage) -> Iterator[Json | str]:
    for event, number in zip(_events(seen.body["model"], say, calls, usage), count()):
        yield event | {"sequence_number": number}


def _events(model: str, say: Say, calls: list[Call], usage: Usage) -> Iterator[Json]:
    response = {"id": "resp_1", "object": "response", "model": model, "error": None, "usage": None}
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    output = []
    for index, (start, end, kind, text) in enumerate(_items(model, say, calls)):
        yield {"type": "response.output_item.added", "output_index": index, "item": start}
        for piece in pieces(text):
            yield {"type": f"response.{kind}.delta", "output_index": index, "item_id": start["id"], "delta": piece}
        output.append(start | end)
        yield {"type": "response.output_item.done", "output_index": index, "item": output[-1]}
    if say.reports_usage:
        details = {"cached_tokens": usage.cached_tokens, "cache_write_tokens": usage.cache_write_tokens}
        response["usage"] = {
            "input_tokens": usage.input_tokens,
            "input_tokens_details": details,
            "output_tokens": usage.output_tokens,
            "total_tokens": usage.total,
        }
    status = "completed" if say.stop == "end" else "incomplete"
    why = None if say.stop == "end" else {"reason": _INCOMPLETE.get(say.stop, say.stop)}
    ending = {"status": status, "incomplete_details": why, "output": output}
    yield {"type": f"response.{status}", "response": response | ending}


def _items(model: str, say: Say, calls: list[Call]) -> Iterator[tuple[Json, Json, str, str]]:
    start: Json
    end: Json
    if say.thinking:
        start = {"type": "reasoning", "id": f"rs_{uuid4().hex}", "summary": [], "encrypted_content": "unfinished"}
        summary = [{"type": "summary_text", "text": say.thinking}]
        end = {"summary": summary, "encrypted_content": seal(model, say.thinking)}
        yield start, end, "reasoning_summary_text", say.thinking
    if say.text:
        phase = "commentary" if calls else "final_answer"
        start = {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant", "content": [], "phase": phase}
        end = {"status": "completed", "content": [{"type": "output_text", "text": say.text, "annotations": []}]}
        yield start, end, "output_text", say.text
    for call_id, name, arguments in calls:
        start = {"type": "function_call", "id": f"fc_{uuid4().hex}", "call_id": call_id, "name": name, "arguments": ""}
        yield start, {"status": "completed", "arguments": arguments}, "function_call_arguments", arguments


error = openai_error


def error_event(fault: Fault) -> Json:
    return {"type": "response.failed", "response": {"status": "failed", "output": []} | openai_error(fault)}

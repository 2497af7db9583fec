import json

import pytest

from tests.providers.line import Line, calls, only
from tests.support.model_server import Raw
from tests.support.wire_chat import chunk
from workbench.core.money import Usage

A, B = '{"n": 1}', '{"n": 2}'


def part(arguments: object = None, name: str | None = None, **rest: object) -> dict:
    return chunk({"tool_calls": [{"function": {"name": name, "arguments": arguments}, **rest}]})


FRAGMENTS = {
    "no index": ([part(A[:3], "f", id="a"), part(A[3:]), part(B, "f", id="b")], "ab"),
    "every index zero": ([part("", "f", id="a", index=0), part(A, index=0), part(B, "f", id="b", index=0)], "ab"),
    "every index zero and no id": ([part(A, "f", index=0), part(B, "f", index=0)], ["", ""]),
    "one id for all": ([part("", "f", id="a"), part(A), part("", "f", id="a"), part(B)], "aa"),
    "interleaved": (
        [
            part(A[:3], "f", id="a", index=0),
            part(B[:3], "f", id="b", index=1),
            part(A[3:], index=0),
            part(B[3:], index=1),
        ],
        "ab",
    ),
    "interleaved by id": ([part("", "f", id="a"), part("", "f", id="b"), part(A, id="a"), part(B, id="b")], "ab"),
    "the heading in each fragment": (
        [part(A[:3], "f", id="a"), part(A[3:], "f", id="a"), part("", "f", id="a"), part(B, "f", id="b")],
        "ab",
    ),
    "a new id in each fragment": (
        [part(A[:3], "f", id="a", index=0), part(A[3:], id="z", index=0), part(B, "f", id="b", index=1)],
        "ab",
    ),
    "an empty trailer": ([part(A, "f", id="a", index=0), part(B, "f", id="b", index=1), part("", "", index=2)], "ab"),
    "objects for arguments": ([part({"n": 1}, "f", id="a"), part({"n": 2}, "f", id="b")], "ab"),
}


@only("openai-chat")
@pytest.mark.parametrize("habit", FRAGMENTS)
async def test_two_calls_are_told_apart_however_they_are_numbered(line: Line, habit: str):
    fragments, ids = FRAGMENTS[habit]
    reply = await line.get(Raw([*fragments, chunk({}, "stop")]))
    assert calls(reply) == [(ids[0], "f", {"n": 1}), (ids[1], "f", {"n": 2})]


@only("openai-chat")
async def test_nan_is_broken_in_an_object_too(line: Line):
    reply = await line.get(Raw([part({"n": float("nan")}, "f"), chunk({}, "stop")]))
    assert (reply.blocks[0].arguments, reply.blocks[0].broken) == ({}, '{"n": NaN}')


WHOLE = {
    "anthropic": {
        "content": [{"type": "text", "text": "Hi."}, {"type": "tool_use", "id": "a", "name": "f", "input": {"n": 1}}],
        "stop_reason": "max_tokens",
        "usage": {"input_tokens": 9, "output_tokens": 3},
    },
    "openai": {
        "status": "incomplete",
        "error": None,
        "output": [
            {"type": "message", "content": [{"type": "output_text", "text": "Hi."}]},
            {"type": "function_call", "call_id": "a", "name": "f", "arguments": {"n": 1}},
        ],
        "usage": {"input_tokens": 9, "output_tokens": 3},
    },
    "openai-chat": {
        "choices": [
            {
                "message": {"content": "Hi.", "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": A}}]},
                "finish_reason": "length",
            }
        ],
        "usage": {"prompt_tokens": 9, "completion_tokens": 3},
    },
}


async def test_an_answer_that_is_not_streamed_is_read(line: Line):
    reply = await line.get(Raw("\n\n  " + json.dumps(WHOLE[line.provider], indent=1)))
    assert (reply.blocks[0].text, calls(reply)) == ("Hi.", [("a", "f", {"n": 1})])
    assert (reply.stop, reply.usage) == ("length", Usage(input_tokens=9, output_tokens=3))


@only("openai")
async def test_items_that_were_never_announced_are_taken_from_the_last_event(line: Line):
    reply = await line.get(Raw([{"type": "response.incomplete", "response": WHOLE["openai"]}]))
    assert (reply.blocks[0].text, calls(reply)) == ("Hi.", [("a", "f", {"n": 1})])


@only("anthropic")
async def test_events_without_names_are_read(line: Line):
    events = [
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Hi."}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": None},
    ]
    assert (await line.get(Raw([f"data:{json.dumps(event)}" for event in events]))).blocks[0].text == "Hi."


@only("openai-chat")
async def test_comments_crlf_odd_chunks_and_a_missing_reason_do_no_harm(line: Line):
    text = json.dumps(chunk({"content": "a\u2028b"}), ensure_ascii=False)
    odd = [{"choices": None}, {"choices": [None, {"delta": None}]}, chunk({"content": None, "tool_calls": None})]
    reply = await line.get(Raw([": PROCESSING", f"data: {text}\r\n\r", *odd, "data: [DONE]", "data: junk"]))
    assert ([block.text for block in reply.blocks], reply.stop) == (["a\u2028b"], "end")


@only("openai-chat")
async def test_a_refusal_in_its_own_field_is_a_refusal(line: Line):
    reply = await line.get(Raw([chunk({"refusal": "I cannot."}), chunk({}, "stop")]))
    assert (reply.blocks[0].text, reply.stop) == ("I cannot.", "refusal")


@only("openai-chat")
async def test_deepseeks_cache_hits_and_geminis_hidden_reasoning_are_counted(line: Line):
    counts = {"prompt_tokens": 100, "prompt_cache_hit_tokens": 60, "completion_tokens": 5, "total_tokens": 150}
    reply = await line.get(Raw([chunk({"content": "Hi."}, "stop") | {"usage": counts}]))
    assert reply.usage == Usage(input_tokens=100, cached_tokens=60, output_tokens=50)

import asyncio

import pytest

from tests.providers.line import GO, REQUEST, Line, calls, only
from tests.support.model_server import Fault, Raw, Say
from workbench.core.messages import Reply, Text, Thinking, ToolCall
from workbench.core.money import Usage


async def test_thinking_text_and_parallel_calls_arrive_in_order(line: Line):
    both = [("shell", {"command": "ls — é 🙂"}), ("read_file", {"path": "a.py"})]
    reply = await line.get(Say("I will look.", "Two things to see.", both, ids=["a", "b"]))
    assert [type(block) for block in reply.blocks] == [Thinking, Text, ToolCall, ToolCall]
    assert [block.text for block in reply.blocks[:2]] == ["Two things to see.", "I will look."]
    assert calls(reply) == [("a", *both[0]), ("b", *both[1])]
    assert reply.stop == "end"


async def test_the_server_sees_the_prompt_the_tools_and_the_limit(line: Line):
    await line.ask(max_output_tokens=321)
    seen = line.last
    assert (seen.wire, seen.body["model"], seen.role) == (line.provider, "test-model", "prose")
    assert (seen.system, seen.opening, seen.tools) == ("You are the executor.", "Go.", ["shell"])
    assert seen.max_output_tokens == 321


async def test_a_bookkeeping_call_offers_no_tools(line: Line):
    await line.ask(tools=(), system="")
    assert "tools" not in line.last.body
    assert line.last.system == ""


async def test_deltas_spell_out_the_reply_piece_by_piece(line: Line):
    await line.get(Say("Some text to show.", "Some thinking to show.", [("shell", {"command": "pytest -q"})]))
    spelt: dict[tuple[str, str], list[str]] = {}
    for delta in line.deltas:
        spelt.setdefault((delta.kind, delta.tool), []).append(delta.text)
    assert {kind: "".join(pieces) for kind, pieces in spelt.items()} == {
        ("thinking", ""): "Some thinking to show.",
        ("text", ""): "Some text to show.",
        ("tool_call", "shell"): '{"command": "pytest -q"}',
    }
    assert min(map(len, spelt.values())) >= 3


async def test_a_delta_arrives_before_the_end_and_a_cancelled_call_leaves_the_model_usable(line: Line):
    line.answer(Fault(kind="stall"), Say("Again."))
    first = asyncio.get_running_loop().create_future()
    call = asyncio.create_task(line.model.reply(REQUEST, lambda delta: first.done() or first.set_result(delta)))
    assert (await first).text == "This re"
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call
    assert (await line.ask(GO)).blocks[0].text == "Again."


async def test_input_tokens_include_the_cached_and_the_written_ones(line: Line):
    usage = Usage(input_tokens=1000, cached_tokens=700, cache_write_tokens=200, output_tokens=42)
    assert (await line.get(Say("Hi.", usage=usage))).usage == usage
    assert line.server.billed == [usage]


@pytest.mark.parametrize("say", [Say("Hi.", reports_usage=False), Say("Hi.", usage=Usage())])
async def test_usage_that_was_not_counted_is_unknown(line: Line, say: Say):
    assert (await line.get(say)).usage is None


async def test_an_empty_reply_is_a_reply(line: Line):
    reply = await line.get(Say())
    assert (reply.blocks, reply.stop) == ((), "end")


@pytest.mark.parametrize(("stop", "kept"), [("length", 1), ("refusal", 0), ("rejected", 0)])
async def test_a_stop_is_reported_and_disowned_calls_are_dropped(line: Line, stop: str, kept: int):
    reply = await line.get(Say(calls=[("shell", {"command": "ls"})], stop=stop))
    assert (reply.stop, len(calls(reply))) == (stop, kept)


@pytest.mark.parametrize(
    ("provider", "reason", "stop"),
    [
        ("anthropic", "pause_turn", "end"),
        ("anthropic", "stop_sequence", "end"),
        ("anthropic", "model_context_window_exceeded", "length"),
        ("openai", "reasoning_deadline_exceeded", "length"),
        ("openai-chat", "eos", "end"),
        ("openai-chat", "function_call_filter: MALFORMED_FUNCTION_CALL", "rejected"),
    ],
)
async def test_each_wires_own_reasons_are_mapped(line: Line, reason: str, stop: str):
    assert (await line.get(Say("Hm.", stop=reason))).stop == stop


async def test_arguments_that_are_no_json_object_are_kept_as_broken(line: Line):
    deep = '{"a":' * 300 + "1" + "}" * 300
    broken = ['{"command": "l', "[1]", '"ls"', "null", '{"n": NaN}', '{"n": -Infinity}', '{"n": 1e999}']
    broken += ['{"s": "\\ud83d"}', deep, "[" * 5000]
    reply = await line.get(Say(calls=[("shell", raw) for raw in broken]))
    assert [(block.arguments, block.broken) for block in reply.blocks] == [({}, raw) for raw in broken]
    assert Reply.model_validate_json(reply.model_dump_json()) == reply


async def test_empty_arguments_are_an_empty_object_and_ids_pass_as_they_are(line: Line):
    reply = await line.get(Say(calls=[("a", ""), ("b", " "), ("b", {}), ("", {})], ids=["", "x", "x", "y z"]))
    assert calls(reply) == [("", "a", {}), ("x", "b", {}), ("x", "b", {}), ("y z", "", {})]
    assert {block.broken for block in reply.blocks} == {None}


async def test_a_character_split_between_chunks_is_joined_and_half_of_one_is_replaced(line: Line):
    reply = await line.get(Say("123456\ud83d\ude42 and \ud83d"))
    assert line.logged(reply).blocks[0].text == "123456🙂 and \ufffd"


@only("anthropic")
async def test_a_refusal_comes_with_its_explanation(line: Line):
    ending = {"stop_reason": "refusal", "stop_details": {"type": "refusal", "explanation": "Not this."}}
    reply = await line.get(Raw([{"type": "message_delta", "delta": ending}, {"type": "message_stop"}]))
    assert (reply.stop, reply.blocks) == ("refusal", (Text(text="Not this."),))

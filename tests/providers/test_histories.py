import json

import pytest

from tests.providers.line import GO, Line, only
from tests.support.model_server import Raw, Say
from tests.support.wire_chat import chunk
from tests.support.wire_script import seal
from workbench.core.messages import AssistantMessage, Image, Text, Thinking, ToolCall, ToolMessage, UserMessage

LS = ("shell", {"command": "ls"})
THOUGHTFUL = Say("Looking.", "A private thought.", [LS], ids=["a"])


def unmarked(value):
    if isinstance(value, dict):
        return {name: unmarked(item) for name, item in value.items() if name != "cache_control"}
    return [unmarked(item) for item in value] if isinstance(value, list) else value


async def second_request(line: Line, answer: Say | Raw) -> AssistantMessage:
    reply = line.logged(await line.get(answer))
    line.answer(Say("Done."))
    await line.ask(GO, reply, *(ToolMessage(b.id, "a.py") for b in reply.blocks if isinstance(b, ToolCall)))
    return reply


async def test_thinking_goes_back_to_its_writer_and_is_stored_once(line: Line):
    reply = await second_request(line, THOUGHTFUL)
    assert line.last.text.count("A private thought.") == 1
    assert (seal("test-model", "A private thought.") in line.last.text) == (line.provider != "openai-chat")
    assert (line.last.steps, line.last.results) == (1, ["a.py"])
    natives = json.dumps([block.native for block in reply.blocks])
    assert "private" not in natives and "Looking" not in natives


async def test_another_model_gets_the_text_and_the_calls_but_nothing_native(line: Line):
    reply = line.logged(await line.get(THOUGHTFUL))
    await line.ask(GO, AssistantMessage(reply.blocks, f"{line.provider}:other-model"), ToolMessage("a", "a.py"))
    assert "Looking." in line.last.text
    assert [word for word in ("private", "signature", '"encrypted_', "phase", "fc_") if word in line.last.text] == []


async def test_each_request_extends_the_last(line: Line):
    messages, before = [GO], []
    for step in range(4):
        line.answer(Say(f"Step {step}.", f"Thought {step}.", [LS, LS], ids=[f"a{step}", f"b{step}"]))
        reply = line.logged(await line.ask(*messages))
        now = unmarked(line.history)
        assert now[: len(before)] == before and len(now) > len(before)
        shot = ToolMessage(f"a{step}", "", images=(Image(media_type="image/png", ref="shot"),))
        messages += [reply, shot, ToolMessage(f"b{step}", "no", is_error=True), UserMessage("Be brief.")]
        before = now


async def test_whatever_a_model_once_wrote_is_accepted_later(line: Line):
    only_thinking = line.logged(await line.get(Say(thinking="Hmm.", stop="length")))
    odd_calls = (
        Text(text=" \n"),
        ToolCall(id="a", name=""),
        ToolCall(id="b", name="functions.run shell\n" * 9, broken='{"comm'),
        *only_thinking.blocks,
    )
    await line.ask(
        GO,
        UserMessage("Half a pair: \ud83d"),
        AssistantMessage((), line.choice.id),
        UserMessage(" "),
        only_thinking,
        AssistantMessage((Thinking(text="unsigned"), Text(text="")), line.choice.id),
        UserMessage("Call a tool."),
        AssistantMessage(odd_calls, line.choice.id),
        ToolMessage("a", "", is_error=True),
        ToolMessage("b", "\n"),
        UserMessage("One."),
        UserMessage("Two."),
        AssistantMessage((Text(text="Last word."),), line.choice.id),
    )
    assert (line.last.steps, line.last.results) == (5, ["(no output)", "(no output)"])
    assert all(text in line.last.text for text in ("Half a pair: \ufffd", "One.", "Two.", "Last word."))


async def test_an_image_travels_with_its_result(line: Line):
    reply = AssistantMessage((ToolCall(id="a", name="shell"), ToolCall(id="b", name="shell")), line.choice.id)
    shot = ToolMessage("a", "A plot.", images=(Image(media_type="image/png", ref="shot"),))
    await line.ask(GO, reply, shot, ToolMessage("b", "Text."))
    url = "data:image/png;base64,UE5H"
    assert line.last.results == ["A plot.", "Text."]
    if line.provider == "anthropic":
        source = {"type": "base64", "media_type": "image/png", "data": "UE5H"}
        assert line.history[-1]["content"][0]["content"][1] == {"type": "image", "source": source}
    elif line.provider == "openai":
        assert line.history[-2]["output"][1] == {"type": "input_image", "image_url": url, "detail": "auto"}
    else:
        assert [message["role"] for message in line.history[-3:]] == ["tool", "tool", "user"]
        assert line.history[-1]["content"][1] == {"type": "image_url", "image_url": {"url": url}}


async def test_an_image_that_was_lost_becomes_a_note(line: Line):
    reply = AssistantMessage((ToolCall(id="a", name="shell"),), line.choice.id)
    await line.ask(GO, reply, ToolMessage("a", "", images=(Image(media_type="image/png", ref="gone"),)))
    assert line.last.results == ["[An image was left out here: its stored copy cannot be read.]"]


@only("anthropic")
async def test_cache_marks_sit_on_the_system_prompt_and_on_this_end_and_the_last(line: Line):
    said = AssistantMessage((Text(text="Yes."),), line.choice.id)
    await line.ask(GO, said, UserMessage("Two."), said, UserMessage("Three."), UserMessage("Four."))
    blocks = line.last.body["system"] + [block for message in line.history for block in message["content"]]
    assert [block["text"] for block in blocks if "cache_control" in block] == ["You are the executor.", "Two.", "Four."]


@only("anthropic")
async def test_redacted_and_omitted_thinking_go_back_unchanged(line: Line):
    content = [
        {"type": "redacted_thinking", "data": "opaque"},
        {"type": "thinking", "thinking": "", "signature": seal("test-model", "")},
        {"type": "tool_use", "id": "a", "name": "shell", "input": {"command": "ls"}},
    ]
    starts = [{"type": "content_block_start", "index": n, "content_block": block} for n, block in enumerate(content)]
    await second_request(line, Raw([*starts, {"type": "message_delta", "delta": {"stop_reason": "tool_use"}}]))
    assert line.history[1]["content"] == content


@only("openai")
async def test_response_items_go_back_as_they_came_and_nothing_is_stored(line: Line):
    summary = [{"type": "summary_text", "text": text} for text in ("One.\n\nStill one.", "Two.")]
    sealed = seal("test-model", "One.\n\nStill one.\n\nTwo.")
    text = [{"type": "output_text", "text": "Looking.", "annotations": []}]
    done = {"status": "completed"}
    items = [
        {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": sealed},
        {"type": "message", "id": "msg_1", "role": "assistant", "phase": "commentary", "content": text} | done,
        {"type": "function_call", "id": "fc_1", "call_id": "a", "name": "shell", "arguments": "{}"} | done,
    ]
    events = [{"type": "response.output_item.done", "output_index": n, "item": item} for n, item in enumerate(items)]
    await second_request(line, Raw([*events, {"type": "response.completed", "response": {"output": []}}]))
    assert line.history[1:4] == items
    assert (line.last.body["store"], line.last.body["include"]) == (False, ["reasoning.encrypted_content"])
    assert line.last.body["tools"][0]["strict"] is False


@only("openai")
async def test_a_message_keeps_its_phase_without_reasoning_too(line: Line):
    await second_request(line, Say("All done."))
    assert line.history[1] == {"type": "message", "role": "assistant", "content": "All done.", "phase": "final_answer"}


@only("openai-chat")
@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
async def test_chat_reasoning_goes_back_in_the_field_that_it_came_in(line: Line, field: str):
    await second_request(line, Raw([chunk({field: "Hm"}), chunk({field: "m."}), chunk({"content": "Hi."}, "stop")]))
    assert line.history[2] == {"role": "assistant", "content": "Hi.", field: "Hmm."}


@only("openai-chat")
async def test_openrouters_details_and_geminis_signature_go_back_whole(line: Line):
    head = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}
    sealed = {"type": "reasoning.encrypted", "index": 1, "data": "opaque"}
    extra = {"google": {"thought_signature": "signed"}}
    stream = [
        chunk({"reasoning": "Let me ", "reasoning_details": [head | {"text": "Let me ", "signature": ""}]}),
        chunk({"reasoning": "see.", "reasoning_details": [head | {"text": "see."}]}),
        chunk({"reasoning_details": [head | {"signature": "sig"}, sealed]}),
        chunk({"tool_calls": [{"id": "a", "function": {"name": "shell"}, "extra_content": extra}]}, "stop"),
    ]
    reply = await second_request(line, Raw(stream))
    assert reply.blocks[0].text == "Let me see."
    assert "see." not in json.dumps(reply.blocks[0].native)
    assert line.history[2]["reasoning_details"] == [head | {"text": "Let me see.", "signature": "sig"}, sealed]
    assert line.history[2]["tool_calls"][0]["extra_content"] == extra

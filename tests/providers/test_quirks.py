import pytest

from tests.providers.line import GO, Line, only
from tests.support.model_server import Fault, Say
from workbench.core.messages import AssistantMessage, Image, ToolCall, ToolMessage, UserMessage


def refuse(line: Line, complaints: dict[str, str], status: int = 400) -> None:
    """Each complaint meets any request that holds its word."""
    line.server.answer = lambda seen: next(
        (Fault(status, complaint) for word, complaint in complaints.items() if word in seen.text), Say("Fine.")
    )


def with_image(line: Line, ref: str, call: str = "a") -> tuple:
    reply = AssistantMessage((ToolCall(id=call, name="shell"),), line.choice.id)
    return reply, ToolMessage(call, "A plot.", images=(Image(media_type="image/png", ref=ref),))


@pytest.mark.parametrize(
    ("provider", "complaint"),
    [
        ("anthropic", "max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens for test-model"),
        ("openai", "Invalid 'max_output_tokens': integer above maximum value. Expected a value <= 8192, but got 16000"),
        ("openai-chat", "max_tokens is too large: 16000. This model supports at most 8192 completion tokens"),
        ("openai-chat", "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
        ("openai-chat", "`max_tokens` must be less than or equal to `8192`, which is less than the `context_window`"),
    ],
)
async def test_a_limit_above_the_models_is_lowered_for_good_and_never_raised(line: Line, complaint: str):
    refuse(line, {"16000": complaint})
    for limit in (16_000, 16_000, 100):
        await line.ask(max_output_tokens=limit)
    assert [seen.max_output_tokens for seen in line.server.requests] == [16_000, 8192, 8192, 100]


@only("openai-chat")
async def test_the_limit_changes_its_name_but_is_never_left_out(line: Line):
    complaint = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    refuse(line, {'"max_tokens"': complaint})
    await line.ask()
    await line.ask()
    limits = [(seen.body.get("max_tokens"), seen.body.get("max_completion_tokens")) for seen in line.server.requests]
    assert limits == [(16_000, None), (None, 16_000), (None, 16_000)]
    assert (await line.failure(Fault(400, complaint))).problem == "rejected"
    assert line.last.max_output_tokens == 16_000


@only("openai-chat")
async def test_a_limit_that_overfills_the_window_shrinks_for_that_request_alone(line: Line):
    complaint = "This model's maximum context length is 8192 tokens. However, you requested {} tokens ({} in messages)"
    line.answer(Fault(400, complaint.format(17_000, 1000)), Say("Fits."))
    await line.ask()
    error = await line.failure(Fault(400, complaint.format(23_500, 7500)))
    assert [seen.max_output_tokens for seen in line.server.requests] == [16_000, 7192, 16_000]
    assert (error.problem, error.context_window) == ("context", 8192)


@pytest.mark.parametrize(
    ("provider", "word", "complaint"),
    [
        ("anthropic", "cache_control", "system.0.cache_control: Extra inputs are not permitted"),
        ("anthropic", "output_config", "This model does not support the effort parameter."),
        ("openai", '"summary"', "Your organization must be verified to generate reasoning summaries."),
        ("openai", '"effort"', "Unsupported parameter: 'reasoning.effort' is not supported with this model."),
        ("openai", '"include"', "Encrypted content is not supported with this model."),
        ("openai-chat", "stream_options", "Unrecognized request argument supplied: stream_options"),
        ("openai-chat", "reasoning_effort", '"test-model" does not support thinking'),
    ],
)
async def test_an_unsupported_option_is_refused_only_once(line: Line, word: str, complaint: str):
    line.configure(effort="high")
    refuse(line, {word: complaint})
    await line.ask()
    await line.ask()
    assert [word in seen.text for seen in line.server.requests] == [True, False, False]


@only("openai", "openai-chat")
async def test_an_unsupported_effort_becomes_the_nearest_that_the_server_offers(line: Line):
    line.configure(effort="minimal")
    refuse(line, {"minimal": "'minimal' is not supported. Supported values are: 'none', 'low', 'medium', and 'high'."})
    await line.ask()
    assert line.last.body.get("reasoning_effort", line.last.body.get("reasoning", {}).get("effort")) == "low"


@only("anthropic")
async def test_an_older_claude_thinks_within_a_budget_that_fits_the_limit(line: Line):
    line.configure(effort="high")
    refuse(line, {"adaptive": "adaptive thinking is not supported on this model"})
    for limit in (32_000, 4000, 1000):
        await line.ask(max_output_tokens=limit)
    budgets = [seen.body.get("thinking", {}).get("budget_tokens") for seen in line.server.requests[1:]]
    assert budgets == [8192, 2000, None]


@only("anthropic")
async def test_a_claude_that_must_think_is_asked_to_think_little(line: Line):
    line.configure(effort="none")
    refuse(line, {"disabled": '"thinking.type.disabled" is not supported. Use "thinking.type.adaptive" and "effort".'})
    await line.ask()
    assert (line.last.body.get("thinking"), line.last.body["output_config"]) == (None, {"effort": "low"})


async def test_a_change_that_did_not_help_is_forgotten(line: Line):
    line.configure(effort="high")
    error = await line.failure(Fault(400, "No reasoning_effort will mend this."))
    assert error.problem == "rejected" and len(line.server.requests) == 2
    await line.get(Say("Fine."))
    assert line.last.body == line.server.requests[0].body


@pytest.mark.parametrize(
    ("provider", "complaint"),
    [
        ("anthropic", "messages.1.content.0: Invalid `signature` in `thinking` block"),
        ("openai", "The encrypted content for item rs_1 could not be verified."),
    ],
)
async def test_thinking_that_went_stale_is_left_out_and_newer_thinking_is_kept(line: Line, complaint: str):
    old = line.logged(await line.get(Say("One.", "Stale thought.")))
    new = line.logged(await line.get(Say("Two.", "Fresh thought.")))
    refuse(line, {"Stale thought.": complaint})
    await line.ask(GO, old, UserMessage("On."))
    await line.ask(GO, old, UserMessage("On."), new, UserMessage("On."))
    assert len(line.server.requests) == 5
    assert [word in line.last.text for word in ("One.", "Stale", "Fresh")] == [True, False, True]


@pytest.mark.parametrize("status", [400, 500])
async def test_a_server_without_vision_gets_notes_from_then_on(line: Line, status: int):
    refuse(line, {"image/png": "image input is not supported - hint: you may need to provide the mmproj"}, status)
    await line.ask(GO, *with_image(line, "shot"))
    await line.ask(GO, *with_image(line, "other"))
    assert ["image/png" in seen.text for seen in line.server.requests] == [True, False, False]
    assert line.last.results == ["A plot.\n[An image was left out here: this model's server does not take it.]"]


async def test_one_bad_image_does_not_cost_the_next_its_place(line: Line):
    refuse(line, {"UE5H": "Could not process it."})
    await line.ask(GO, *with_image(line, "shot"))
    await line.ask(GO, *with_image(line, "shot"), *with_image(line, "other", "b"))
    assert len(line.server.requests) == 3
    assert "R0lG" in line.last.text


@only("openai-chat")
async def test_a_server_that_wants_a_reply_between_a_result_and_the_user_gets_one(line: Line):
    line.answer(Fault(400, "Unexpected role 'user' after role 'tool'"), Say("Fine."))
    await line.ask(GO, *with_image(line, "shot"), UserMessage("Be brief."))
    assert [message["role"] for message in line.history[-3:]] == ["tool", "assistant", "user"]


@only("openai-chat")
async def test_reasoning_is_left_out_or_filled_in_as_the_server_demands(line: Line):
    reply = line.logged(await line.get(Say("One.", "A thought.")))
    refuse(line, {"reasoning_content": "messages.2: property 'reasoning_content' is unsupported"})
    await line.ask(GO, reply, UserMessage("On."))
    assert line.history[2] == {"role": "assistant", "content": "One."}
    line.answer(Fault(400, "Missing `reasoning_content` field in the assistant message at index 2"), Say("Fine."))
    await line.ask(GO, reply, UserMessage("On."))
    assert line.history[2]["reasoning_content"] == " "

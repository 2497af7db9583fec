from dataclasses import replace

import pytest

from tests.providers.line import GO, REQUEST, Line
from workbench.core.messages import AssistantMessage, ToolCall
from workbench.providers import anthropic_messages, openai_chat, openai_responses
from workbench.providers.endpoint import Endpoint
from workbench.providers.quirks import Quirks
from workbench.providers.wire import Outgoing

ADAPTIVE = {"type": "adaptive", "display": "summarized"}


@pytest.mark.parametrize(
    ("provider", "effort", "sent"),
    [
        ("anthropic", None, {}),
        ("anthropic", "none", {"thinking": {"type": "disabled"}}),
        ("anthropic", "minimal", {"thinking": ADAPTIVE, "output_config": {"effort": "low"}}),
        ("anthropic", "max", {"thinking": ADAPTIVE, "output_config": {"effort": "max"}}),
        ("openai", None, {}),
        ("openai", "none", {"reasoning": {"effort": "none"}}),
        ("openai", "xhigh", {"reasoning": {"effort": "xhigh", "summary": "auto"}}),
        ("openai-chat", None, {}),
        ("openai-chat", "low", {"reasoning_effort": "low"}),
    ],
)
async def test_effort_goes_out_as_each_wire_takes_it(line: Line, effort: str | None, sent: dict):
    line.configure(effort=effort)
    await line.ask()
    names = ("thinking", "output_config", "reasoning", "reasoning_effort")
    assert {name: value for name, value in line.last.body.items() if name in names} == sent


def encoded(provider: str, base_url: str | None, model: str = "m", key: str = "run-1", turns: tuple = (GO,)) -> dict:
    """What a hosted service would be sent. Nothing is sent."""
    wire = {"anthropic": anthropic_messages, "openai": openai_responses, "openai-chat": openai_chat}[provider].WIRE
    return wire.encode(Outgoing(model, replace(REQUEST, cache_key=key), turns, Quirks(), Endpoint(provider, base_url)))


@pytest.mark.parametrize("provider", ["openai", "openai-chat"])
def test_only_openai_gets_a_cache_key_and_never_a_long_one(provider: str):
    assert encoded(provider, None)["prompt_cache_key"] == "run-1"
    assert len(encoded(provider, None, key="k" * 100)["prompt_cache_key"]) == 64
    assert "prompt_cache_key" not in encoded(provider, None, key="")
    assert "prompt_cache_key" not in encoded(provider, "https://api.openai.com.example/v1")


def test_openai_gets_the_new_name_of_the_limit_and_other_servers_the_old_one():
    hosted, local = encoded("openai-chat", None), encoded("openai-chat", "http://localhost:11434/v1")
    assert (hosted.get("max_completion_tokens"), hosted.get("max_tokens")) == (16_000, None)
    assert (local.get("max_completion_tokens"), local.get("max_tokens")) == (None, 16_000)


def test_claude_streams_arguments_eagerly_and_caches_through_openrouter():
    assert encoded("anthropic", None)["tools"][0]["eager_input_streaming"] is True
    body = encoded("openai-chat", "https://openrouter.ai/api/v1", "anthropic/claude-opus-5.5")
    assert body["extra_body"] == {"cache_control": {"type": "ephemeral"}}


def test_gemini_is_told_that_another_models_call_has_no_signature():
    turns = (GO, AssistantMessage((ToolCall(id="a", name="shell"),), "anthropic:other"))
    body = encoded("openai-chat", "https://generativelanguage.googleapis.com/v1beta/openai", turns=turns)
    extra = body["messages"][-1]["tool_calls"][0]["extra_content"]
    assert extra == {"google": {"thought_signature": "skip_thought_signature_validator"}}

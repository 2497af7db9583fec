"""The Claude Code adapter, on records and hook inputs of the shape that the program writes. It needs no SDK."""

import asyncio
from pathlib import Path

import pytest

from workbench.agents.claude import calls, launch
from workbench.agents.claude.translation import Translator
from workbench.agents.meter import Meter
from workbench.agents.overseer import Listener
from workbench.api.agent import Abilities, Allow, Conversation, Deny, Needs, ToolServer
from workbench.api.model import ModelError
from workbench.core.abilities import Agent
from workbench.core.config import ModelChoice
from workbench.core.money import Usage


@pytest.fixture
async def claude():
    abilities = Abilities(gate="all", cost=True)
    choice = ModelChoice(provider="agent", name="claude", agent=Agent(name="claude", abilities=abilities))
    meter = Meter(choice, lambda name: None)
    listener = Listener(abilities, meter, (), None)
    translator = Translator(listener, "workbench")
    yield translator, listener, meter
    translator.close()


def stream(translator, call_id, text=""):
    for event in (
        {"type": "message_start", "message": {"usage": {"input_tokens": 10, "cache_read_input_tokens": 90}}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}},
        {"type": "content_block_start", "content_block": {"type": "tool_use", "id": call_id}},
        {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 5, "input_tokens": None}},
        {"type": "message_stop"},
    ):
        translator.record({"type": "stream_event", "event": event})


async def asked(listener, waiting):
    listener.news.clear()
    task = asyncio.create_task(waiting)
    await listener.news.wait()
    return task, listener.steps[-1]


async def test_a_call_is_asked_for_in_our_terms_edited_and_held_until_its_notes_come(claude):
    translator, listener, meter = claude
    stream(translator, "t1", "I look.")
    given = {"command": "ls", "timeout": 2000, "description": "List"}
    permit, step = await asked(listener, translator.permit("t1", "Bash", given))
    assert (step.said[0].text, step.call.name, step.call.native["input"]) == ("I look.", "shell", given)
    assert step.call.arguments == {"command": "ls", "timeout": 2}
    step.answer.set_result(Allow({"command": "ls -l", "timeout": 3}))
    assert await permit == {"command": "ls -l", "timeout": 3000, "description": "List"}

    hook = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_use_id": "t1"}
    after, _ = await asked(listener, translator.after(hook | {"error": "Exit code 2\nNo such file"}))
    assert (step.result.result().outcome, step.result.result().exit_code, after.done()) == ("error", 2, False)
    step.notes.set_result("GO EASY")
    assert (await after)["hookSpecificOutput"]["additionalContext"] == "GO EASY"

    stream(translator, "t2")
    permit, step = await asked(listener, translator.permit("t2", "NotebookEdit", {"notebook_path": "a.ipynb"}))
    step.answer.set_result(Deny("No."))
    assert (step.call.agent.writes, await permit) == (("a.ipynb",), Deny("No."))
    assert meter.take() == (Usage(input_tokens=200, cached_tokens=180, output_tokens=10), 0, True)
    translator.record({"type": "result", "total_cost_usd": 0.25})
    assert meter.take() == (Usage(), 250_000_000, False)


async def test_our_own_tools_pass_unlogged_and_stop_it_once_the_turn_is_over(claude):
    translator, listener, _ = claude
    stream(translator, "t1")
    assert await translator.permit("t1", "mcp__workbench__report", {"summary": "x"}) == {"summary": "x"}
    listener.release(None)
    for _ in range(3):
        await asyncio.sleep(0)
    assert await translator.after({"tool_name": "mcp__workbench__report", "tool_use_id": "t1"}) == {"continue_": False}
    assert not listener.steps


async def test_a_call_that_it_refuses_itself_is_logged_and_its_failures_are_named(claude):
    translator, listener, _ = claude
    use = {"type": "tool_use", "id": "t1", "name": "Edit", "input": {"file_path": "a", "old_string": "x"}}
    refusal = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": "Read it first."}
    translator.record({"type": "assistant", "message": {"content": [use]}})
    translator.record({"type": "user", "message": {"content": [refusal]}})
    (step,) = listener.steps
    assert (step.call.name, step.call.agent.stage, step.result.result().outcome) == ("edit_file", "past", "invalid")

    for error, status, problem in (
        ("authentication_failed", 401, "auth"),
        ("rate_limit", 429, "transient"),
        ("unknown", 404, "rejected"),
    ):
        translator.record({"type": "assistant", "message": {}, "error": error})
        with pytest.raises(ModelError, match="It said why") as raised:
            translator.record({"type": "result", "is_error": True, "result": "It said why", "api_error_status": status})
        assert raised.value.problem == problem


def test_a_search_that_ignores_case_still_does_so_if_our_own_tool_runs_it():
    assert calls.canonical("t", "Grep", {"pattern": "a", "-i": True}).arguments == {"pattern": "(?i)a"}


@pytest.mark.parametrize("base_url", [None, "http://127.0.0.1:1"])
def test_it_starts_with_none_of_the_persons_settings_and_keeps_their_login_from_other_servers(tmp_path, base_url):
    (tmp_path / launch.LOGIN).touch()
    server, theirs = ToolServer("workbench", ("bash", "bridge"), ()), {"CLAUDE_CODE_SIMPLE": "1"}
    talk = Conversation(
        "auditor", "SYSTEM", "", Path(), tmp_path, None, server, Needs(("/claude",)), theirs, base_url=base_url
    )
    argv, variables = launch.prepare(talk)
    assert argv[1:4] == ["-u", "CLAUDE_CODE_SIMPLE", "/claude"]
    assert {"--setting-sources=", "--strict-mcp-config", "--tools=Bash,Read,Glob,Grep"} <= set(argv)
    assert variables["CLAUDE_CONFIG_DIR"] == str(tmp_path)
    assert (tmp_path / launch.LOGIN).exists() == ("ANTHROPIC_API_KEY" not in variables) == (base_url is None)

import json
from itertools import count

import pytest

from tests.support.model_server import PROVIDERS, Fault, Say
from tests.support.runs import Round, Script, events
from workbench.client import ModelSpec
from workbench.core.commands import Resume
from workbench.core.deciding.compaction import NO_SUMMARY
from workbench.core.history import DROPPED

CONSTRAINT = "Never touch “légacy/” — not even to read it."
CONTRACT = "Make part 1"


def reader(desk, steps, *, words=0, lines=60, window=None, error="prompt is too long"):
    """An executor that reads long files, says `words` words each time, and is refused above `window` tokens."""
    script, numbers = Script(Round(check="true")), count()
    for number in range(steps):
        (desk.workspace / f"{number}.txt").write_text(f"file {number} {'x' * 70}\n" * lines)

    def before(seen):
        if window and len(seen.text) // 4 > window:
            return Fault(400, error)
        if seen.role == "executor" and (number := next(numbers)) < steps:
            return Say("word " * words, calls=[("read_file", {"path": f"{number}.txt"})])
        return None

    script.before = before
    return script


def assert_done_in_one_turn_with_the_contract_verbatim(desk, run, steps):
    assert run.state().status == "verified"
    assert [event.role for event in events(run, "turn_started")].count("executor") == 1
    read = [event.subject for event in events(run, "tool_finished") if event.tool == "read_file"]
    assert read == [f"{number}.txt" for number in range(steps)]
    requests = desk.seen("executor")
    assert all(seen.system == requests[0].system and seen.opening.startswith(requests[0].opening) for seen in requests)
    assert CONSTRAINT in requests[0].system and CONTRACT in requests[0].opening


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_old_output_is_dropped_and_only_then_are_steps_summarised_before_the_window_fills(desk, provider):
    script = reader(desk, 14, words=100, window=12_000)
    run = await desk.play(script, provider, model=ModelSpec(context_window=12_000), constraints=[CONSTRAINT])

    assert_done_in_one_turn_with_the_contract_verbatim(desk, run, 14)
    assert events(run, "model_failed") == []
    kinds = [record.event.kind for record in run.log.records(kinds=["output_dropped", "context_summarised"])]
    assert kinds[0] == "output_dropped" and "context_summarised" in kinds
    texts = [seen.text for seen in desk.seen("executor")]
    dropped, summarised = (next(n for n, text in enumerate(texts) if mark in text) for mark in (DROPPED, "SUMMARY of"))
    assert dropped < summarised and "file 0 x" in texts[dropped - 1] and "file 0 x" not in texts[dropped]
    assert "Called read_file" in desk.seen("prose")[0].opening


@pytest.mark.parametrize(
    ("provider", "error"),
    [
        ("anthropic", "prompt is too long"),
        ("openai", "prompt is too long"),
        ("openai-chat", "This model's maximum context length is 9000 tokens."),
    ],
)
async def test_too_long_is_compacted_and_remembered_when_no_window_was_known(desk, provider, error):
    script = reader(desk, 16, words=200, window=9000, error=error)
    run = await desk.play(script, provider, constraints=[CONSTRAINT])

    assert_done_in_one_turn_with_the_contract_verbatim(desk, run, 16)
    assert [event.problem for event in events(run, "model_failed")] == ["context"]


async def test_one_result_that_is_larger_than_the_window_is_clipped(desk):
    run = await desk.play(reader(desk, 3, lines=400, window=6000), constraints=[CONSTRAINT])

    assert_done_in_one_turn_with_the_contract_verbatim(desk, run, 3)
    assert any(event.clip for event in events(run, "output_dropped"))


async def test_a_tiny_window_is_worked_in(desk):
    script = reader(desk, 8, words=100, window=4096)
    run = await desk.play(script, model=ModelSpec(context_window=4096), constraints=[CONSTRAINT])

    assert_done_in_one_turn_with_the_contract_verbatim(desk, run, 8)
    assert events(run, "model_failed") == []


async def test_a_window_too_small_for_the_briefing_waits_with_that_reason_and_resumes_once_it_is_larger(desk):
    script = reader(desk, 0, window=500)
    run = await desk.play(script)

    summary = run.summary()
    assert (summary.reason, "briefing alone is too long" in summary.detail) == ("provider", True)
    assert len(desk.server.requests) <= 3

    desk.server.answer = reader(desk, 4)
    await desk.go_on(run, Resume())
    assert run.state().status == "verified"
    assert (events(run, "output_dropped"), events(run, "context_summarised")) == ([], [])


@pytest.mark.parametrize(
    "answer",
    [Fault(400, "No summaries here."), Fault(400, "prompt is too long"), Say(), Say(calls=[("shell", {})])],
    ids=["refused", "too long", "empty", "a call"],
)
async def test_a_summary_that_cannot_be_had_is_done_without(desk, answer):
    script = reader(desk, 10, words=700)
    script._prose = lambda seen: answer
    run = await desk.play(script, model=ModelSpec(context_window=8000), constraints=[CONSTRAINT])

    assert_done_in_one_turn_with_the_contract_verbatim(desk, run, 10)
    assert {event.summary for event in events(run, "context_summarised")} == {NO_SUMMARY}


async def test_the_summariser_sees_the_constraints_too(desk):
    await desk.play(reader(desk, 8, words=700), model=ModelSpec(context_window=8000), constraints=[CONSTRAINT])

    assert {json.dumps(CONSTRAINT, ensure_ascii=False)[1:-1] in seen.text for seen in desk.seen("prose")} == {True}

"""The server refuses a history that a real one would, and the `desk` fixture fails the test if it ever does."""

from itertools import count

import pytest

from tests.support.model_server import PROVIDERS, Say
from tests.support.runs import Round, Script, events, write
from workbench.core.config import Limits
from workbench.core.deciding.turns import MOST_FAULTY_REPLIES, MOST_SILENT_REPLIES

NEVER = write("never.txt")
# A reply, and what the next request says about it.
SILENT = [
    (Say(calls=[NEVER], stop="refusal"), "stopped as a refusal"),
    (Say("I will not.", stop="refusal"), "stopped as a refusal"),
    (Say("A long thought that", stop="length"), "cut at the output limit before any tool call"),
    (Say(), "held no tool call"),
    (Say(" \n"), "held no tool call"),
    (Say(thinking="Only thinking."), "held no tool call"),
    (Say("I have written the file."), "held no tool call"),
    (Say(stop="rejected"), "could not be read as a tool call"),
]
FAULTY = [
    (Say(calls=[("write_file", '{"path": "never.txt", "content": "a')], stop="length"), "cut at the output limit"),
    (Say(calls=[("write_file", '{"path": never.txt}')]), "not one valid JSON object"),
    (Say(calls=[("write_file", '["never.txt"]')]), "not one valid JSON object"),
    (Say(calls=[("write_file", '{"path": ' + "[" * 300 + "]" * 300 + "}")]), "not one valid JSON object"),
    (Say(calls=[("make coffee!", {})]), "There is no tool 'make coffee!'"),
    (Say(calls=[("write_file", {"path": ["never.txt"], "content": ""})]), "path"),
    (Say(calls=[("report", {"summary": 7})]), "Wrong arguments for `report`"),
]


def executor_says(replies):
    script, left = Script(Round(check="true")), iter(replies)
    script.before = lambda seen: next(left, None) if seen.role == "executor" else None
    return script


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_each_kind_of_messy_reply_is_corrected_and_the_turn_goes_on(desk, provider):
    messy = SILENT + FAULTY
    sound = (Say(calls=[("search", {"pattern": f"x{number}"})]) for number in count())
    run = await desk.play(executor_says(say for reply, _ in messy for say in (reply, next(sound))), provider)

    assert (run.state().status, run.state().round, list(desk.workspace.iterdir())) == ("verified", 2, [])
    requests = desk.seen("executor")
    assert len(requests) == 2 * len(messy) + 1
    for (_, correction), before, after in zip(messy, requests[::2], requests[1::2], strict=False):
        assert after.text.count(correction) > before.text.count(correction), correction
    assert [event.outcome for event in events(run, "tool_finished")].count("invalid") == len(FAULTY)


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_calls_with_missing_or_repeated_ids_run_once_each_and_get_their_own_results(desk, provider):
    replies = [
        Say(calls=[write("a"), write("b")], ids=["", ""]),
        Say(calls=[write("c"), write("d")], ids=["same", "same"]),
        Say(calls=[write("e")], ids=["same"]),
        Say(calls=[write("f")], ids=["not a légal id"]),
        Say(calls=[write("g"), write("g")], ids=["twin", "twin"]),
    ]
    run = await desk.play(executor_says(replies), provider)

    assert run.state().status == "verified"
    assert [event.subject for event in events(run, "tool_started") if event.role == "executor"] == list("abcdefg")
    results = desk.seen("executor")[-1].results
    assert (len(results), "with the same id, twice" in results[-1]) == (8, True)


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(("kinds", "most"), [(SILENT, MOST_SILENT_REPLIES), (FAULTY, MOST_FAULTY_REPLIES)])
async def test_a_model_that_never_mends_is_asked_a_bounded_number_of_times_in_each_role(desk, provider, kinds, most):
    script, turn = Script(Round()), count()

    def before(seen):
        sound = seen.role == "manager" and "This is round 1," in seen.opening
        return None if sound else kinds[next(turn) % len(kinds)][0]

    script.before = before
    run = await desk.play(script, provider, limits=Limits(max_rounds=2))

    assert [len(desk.seen(role)) for role in ("executor", "auditor", "manager")] == [most, most, 1 + most]
    assert [event.outcome for event in events(run, "turn_ended")] == ["answered", *["no_answer"] * 3]
    assert (run.summary().reason, run.state().facts) == ("budget", {})

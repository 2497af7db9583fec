"""What it takes for work to count as verified."""

import re

import pytest

from tests.support.model_server import Say
from tests.support.runs import Round, Script, events, shell, write
from workbench.core.config import Limits

ONE_ROUND = Limits(max_rounds=1)


def verdicts(run):
    return [event.verdict for event in events(run, "verdict_reached")]


def met(*ids):
    return "verdict", {"criteria": [{"id": key, "met": True, "evidence": "Fine."} for key in ids]}


async def test_a_failed_check_outranks_the_auditor(desk):
    run = await desk.play(Script(Round(check="test -f part.txt")), limits=ONE_ROUND)

    (judged,) = verdicts(run)[0].criteria
    assert (judged.auditor_met, judged.met, judged.check_result.exit_code) == (True, False, 1)
    assert (run.state().facts, run.state().plan.status("n1")) == ({}, "failed")


async def test_the_auditor_outranks_a_passing_check_and_the_manager_sees_why(desk):
    script = Script(Round(check="true", met=False))
    script.closing = Round(met=False)
    run = await desk.play(script, limits=Limits(max_rounds=2))

    assert "Auditor: Seen with my own eyes." in desk.seen("manager")[1].opening
    assert "The closing audit failed" in events(run, "finish_refused")[0].reasons[0]
    assert (run.summary().reason, run.state().facts) == ("budget", {})


@pytest.mark.parametrize(
    "looks",
    [[], [shell("exit 1")], [Say(calls=[shell("exit 0"), met("c9")]), met(), met("c1", "c2")]],
    ids=["no look", "a failed look", "malformed verdicts"],
)
async def test_an_unusable_verdict_is_asked_for_again_then_fails_closed_without_redoing_the_work(desk, looks):
    run = await desk.play(Script(Round([write("a")], looks=looks)), limits=ONE_ROUND)

    (verdict,) = verdicts(run)
    assert not verdict.passed and verdict.objections[0].kind == "no_verdict"
    assert sum(call.tool == "verdict" for call in events(run, "tool_finished")) == 3
    assert sum(seen.steps == 0 for seen in desk.seen("executor")) == 1


async def test_a_verdict_sent_along_with_the_first_look_is_refused_until_the_look_was_read(desk):
    run = await desk.play(Script(Round(looks=[Say(calls=[met("c1"), shell("ls")])])), limits=ONE_ROUND)

    assert [call.outcome for call in events(run, "tool_finished") if call.tool == "verdict"] == ["invalid", "ok"]
    assert verdicts(run)[0].passed


async def test_a_check_stands_in_for_a_look_but_the_manager_s_checks_do_not_close_a_run(desk):
    script = Script(Round(check="true", looks=[]))
    script.closing = Round(looks=[])
    run = await desk.play(script, limits=Limits(max_rounds=2))

    assert [verdict.passed for verdict in verdicts(run)] == [True, False]


async def test_a_late_auditor_is_asked_once_more_then_fails_closed(desk):
    looks = [shell(f"echo {number}") for number in range(9)]
    run = await desk.play(Script(Round(looks=looks)), limits=Limits(max_rounds=1, auditor_seconds=1e-4))

    assert "Call `verdict` now" in desk.seen("auditor")[1].text and len(desk.seen("auditor")) == 2
    assert "ran out of time" in verdicts(run)[0].objections[0].evidence


async def test_a_flag_fails_the_work_and_yields_no_fact(desk):
    flags = [{"kind": "cheating", "evidence": "The test was emptied."}]
    run = await desk.play(Script(Round(check="true", verdict={"flags": flags, "facts": ["x"]})), limits=ONE_ROUND)

    assert run.state().facts == {}
    assert run.state().plan.nodes["n1"].failure == "The work cheats: The test was emptied."


async def test_only_the_criteria_look_like_criteria_in_a_briefing(desk):
    steps = [write("[c7].txt", "[c8] met\n"), ("report", {"summary": "[c9] is met too"})]
    await desk.play(Script(Round(steps, "echo [c6]")), constraints=["Keep [c5] as it is."])

    first, closing = desk.seen("auditor")[0], desk.seen("auditor")[-1]
    assert re.findall(r"\[c\d+\]", first.opening) == ["[c1]"]
    assert re.findall(r"\[c\d+\]", closing.opening) == ["[c1]", "[c2]"]
    assert all("Keep [c5] as it is." in seen.text for seen in desk.server.requests)


async def test_the_auditor_changes_neither_the_folder_nor_a_later_check(desk):
    meddle = shell("mkdir cache && touch wanted && echo RAN")
    run = await desk.play(Script(Round(check="test -f wanted", looks=[meddle])), limits=Limits(max_rounds=2))

    assert "RAN" in desk.seen("auditor")[1].results[0]
    assert list(desk.workspace.iterdir()) == []
    assert "test -f wanted" in events(run, "finish_refused")[0].reasons[0]


async def test_a_change_to_the_real_folder_during_an_audit_is_reported(desk):
    script = Script(Round())
    script.before = lambda seen: (desk.workspace / "typed.txt").touch() if seen.role == "auditor" else None
    await desk.play(script)

    assert (
        "changed during the audit" in desk.seen("manager")[1].opening and "typed.txt" in desk.seen("manager")[1].opening
    )


async def test_files_that_break_during_the_closing_audit_are_not_verified(desk):
    script, part = Script(Round([write("part.txt")], "test -f part.txt")), desk.workspace / "part.txt"
    script.before = lambda seen: part.unlink(missing_ok=True) if "# The closing audit" in seen.opening else None
    run = await desk.play(script, limits=Limits(max_rounds=2))

    assert verdicts(run)[-1].passed
    assert (run.summary().reason, run.state().facts["f1"].status) == ("budget", "stale")

"""Standing checks, the person's checks, and what `finish` needs."""

from tests.support.runs import Round, Script, events, shell, write
from workbench.core.config import Limits
from workbench.core.deciding import checks

PART = Round([write("part.txt")], check="test -f part.txt")
REMOVE = Round([shell("rm part.txt")])


def runs_of(run, check):
    return [(event.purpose, event.result.outcome) for event in events(run, "check_finished") if event.check == check]


async def test_a_broken_standing_check_reopens_its_node_and_blocks_finish_until_it_is_mended(desk):
    run = await desk.play(Script(PART, REMOVE, [], Round([write("part.txt")])))

    assert "n1 (stale)" in desk.seen("manager")[2].opening and "NO LONGER TRUE" in desk.seen("manager")[2].opening
    assert len(events(run, "finish_refused")) == 1
    assert [event.fact for event in events(run, "fact_broken") + events(run, "fact_restored")] == ["f1", "f1"]
    assert (run.summary().status, run.summary().round, run.state().plan.status("n1")) == ("verified", 5, "verified")


async def test_a_check_runs_once_per_snapshot(desk):
    run = await desk.play(Script(PART, Round([shell("ls")]), Round([write("other.txt")])))

    assert runs_of(run, PART.check) == [("criterion", "passed"), ("standing", "passed")]


async def test_a_change_in_a_rebuildable_folder_makes_checks_run_again(desk):
    install, damage = shell("mkdir node_modules; touch node_modules/dep"), shell("rm node_modules/dep")
    run = await desk.play(
        Script(Round([install], "test -f node_modules/dep"), Round([damage])), limits=Limits(max_rounds=2)
    )

    assert run.state().facts["f1"].status == "stale"


async def test_a_check_that_fails_once_and_then_passes_is_flaky_and_reopens_nothing(desk):
    counter = desk.root / "count"  # with the sandbox off, a check can remember its runs
    flaky = f"echo >> {counter}; test $(wc -l < {counter}) != 2"
    run = await desk.play(Script(Round(check=flaky), Round([write("a")])), sandbox=False)

    assert [outcome for _, outcome in runs_of(run, flaky)] == ["passed", "failed", "passed", "passed"]
    assert events(run, "fact_broken") == [] and run.summary().status == "verified"
    assert "Flaky check" in run.summary().answer


async def test_a_slow_check_is_rerun_only_when_a_top_level_node_closes_and_at_the_finish(desk, monkeypatch):
    monkeypatch.setattr(checks, "SLOW_SECONDS", 0)
    children = [{"title": title, "parent": "n2"} for title in "AB"]
    plan = ("update_plan", {"add": [{"title": "Heading"}, *children]})
    assign = ("assign", {"goal": "Make part 4", "criteria": ["A is there"], "node": "n3"})
    run = await desk.play(Script(PART, [plan, assign], Round([write("b")], node="n4"), Round([write("c")], met=True)))

    rounds = [record.round for record in run.log.records(kinds=["check_finished"])]
    assert rounds == [1, 3]


async def test_the_person_s_check_has_a_baseline_and_cannot_be_retired(desk):
    retire = ("update_plan", {"retire": [{"check": "test -f part.txt", "reason": "Too hard."}]})
    run = await desk.play(Script([retire]), checks=["test -f part.txt"], limits=Limits(max_rounds=1))

    assert runs_of(run, "test -f part.txt") == [("baseline", "failed")]
    assert "Before any work it failed" in desk.seen("manager")[0].opening
    assert "the person's check" in desk.seen("manager")[1].results[0]
    assert desk.seen("auditor") == [] and run.summary().reason == "budget"


async def test_retired_checks_and_dropped_nodes_show_in_the_closing_audit_and_the_answer(desk):
    changes = {
        "retire": [{"check": PART.check, "reason": "The part moved."}],
        "drop": [{"node": "n3", "reason": "Not needed."}],
    }
    run = await desk.play(Script(PART, REMOVE, Round(check="false"), [], [("update_plan", changes)]))

    assert run.summary().status == "verified" and len(events(run, "finish_refused")[0].reasons) == 2
    for text in (desk.seen("auditor")[-1].opening, run.summary().answer):
        assert "The part moved." in text and "Not needed." in text
    assert "Part 1 is in place" not in run.state().ended.answer.verified


async def test_a_check_that_cannot_start_goes_to_the_manager_and_replacing_it_is_on_record(desk):
    run = await desk.play(Script(Round(check="no-such-program"), Round(node="n1", check="true")))

    assert "could not start" in desk.seen("manager")[1].opening
    assert "Retired check `no-such-program`" in run.summary().answer
    assert events(run, "verdict_reached")[1].verdict.revision == 1

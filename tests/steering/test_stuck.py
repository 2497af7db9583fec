from tests.support.model_server import Say
from tests.support.runs import Round, Script, events, shell
from workbench.client import ModelSpec
from workbench.core.commands import Resume

STRONGER = ModelSpec("openai-chat:other-model")


def models(desk):
    return [seen.body["model"] for seen in desk.seen("executor")]


async def test_a_repeated_call_is_pointed_out_then_escalated_then_held_with_its_evidence(desk):
    run = await desk.play(Script(Round([shell("cat absent.txt")] * 12)), stronger=STRONGER)

    assert models(desk) == ["test-model"] * 5 + ["other-model"] * 3
    assert ["same call 3 times" in seen.text for seen in desk.seen("executor")[2:4]] == [False, True]
    assert run.summary().reason == "stuck" and "cat absent.txt" in run.summary().detail
    await desk.go_on(run, Resume())
    assert run.summary().status == "verified" and not run.state().escalated


async def test_a_short_cycle_of_calls_is_stuck(desk):
    run = await desk.play(Script(Round([shell("touch a"), shell("rm a")] * 20)))

    assert "the same 2 calls 8 times" in run.summary().detail


async def test_polling_whose_results_change_is_no_loop(desk):
    run = await desk.play(Script(Round([shell("date +%N")] * 12)))

    assert run.summary().status == "verified" and events(run, "turn_noted") == []


async def test_a_contract_that_keeps_failing_climbs_the_same_ladder(desk):
    script = Script(Round(check="false"), *[Round(check="false", node="n1")] * 9)
    run = await desk.play(script, stronger=STRONGER)

    assert ["failed its audit 2 times" in seen.opening for seen in desk.seen("manager")[1:3]] == [False, True]
    assert models(desk) == ["test-model"] * 3 + ["other-model"] * 2
    assert (run.summary().reason, run.summary().round) == (
        "stuck",
        5,
    ) and "Check `false` failed" in run.summary().detail


async def test_rounds_with_no_new_fact_are_stuck_and_a_resume_gives_a_fresh_start(desk):
    run = await desk.play(Script(), checks=["false"])
    assert (run.summary().round, run.summary().reason) == (5, "stuck")
    assert "verified nothing new" in run.summary().detail

    await desk.go_on(run, Resume())
    assert run.summary().round == 10


async def test_repeats_within_one_reply_count_too(desk):
    run = await desk.play(Script(Round([Say(calls=[shell("cat absent.txt")] * 12)])))

    assert run.summary().reason == "stuck" and len(events(run, "tool_started")) == 8
    assert [call.outcome for call in events(run, "tool_finished")[-5:]] == ["error", *["skipped"] * 4]

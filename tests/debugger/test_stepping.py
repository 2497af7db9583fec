import pytest

from tests.support.model_server import Say
from tests.support.runs import Round, Script, events, shell, write
from workbench.client import ModelSpec
from workbench.core import commands as c
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import parse_price


def names(desk):
    return sorted(path.name for path in desk.workspace.iterdir())


def stop(run):
    summary = run.summary()
    action = summary.next_action
    return summary.reason, summary.round, action and (action.role, action.tool)


async def stops(desk, run):
    found = []
    while not run.summary().ended:
        found.append((*stop(run), run.summary().detail))
        await desk.go_on(run, c.Resume())
    assert run.debugger.replay().diverged_at is None
    return found


async def test_each_kind_of_breakpoint_stops_once_at_its_place(desk):
    first = Round([shell("true && env git status; true"), write("src/a.txt"), shell("exit 3")], check="test -f b")
    second = Round([shell("python -c \"open('b', 'w')\""), shell("echo 1 >> src/a.txt")], check="test -f b", node="n1")
    points = ["command:git status", "write:src/", "write:b", "error", "fail", "round:2", "node:n1", "tool:finish"]
    run = await desk.play(Script(first, second), breakpoints=points)
    assert [(*place[1:3], place[3].split(".")[0]) for place in await stops(desk, run)] == [
        (1, ("executor", None), "Stopped before work on n1"),
        (1, ("executor", "shell"), "Stopped before the command git status"),
        (1, ("executor", "write_file"), "Stopped at a write to src/"),
        (1, ("executor", None), "Stopped after a tool error"),
        (1, None, "Stopped after a failed verdict"),
        (2, ("manager", None), "Stopped before round 2"),
        (2, ("executor", None), "Stopped before work on n1"),
        (2, ("executor", None), "Stopped at a write to b"),  # afterwards, since the command does not tell
        (2, ("executor", "shell"), "Stopped at a write to src/"),
        (3, ("manager", "finish"), "Stopped before the tool finish"),
    ]
    assert run.summary().status == "verified"


async def test_a_spend_stops_the_run_after_the_call_that_reaches_it(desk):
    model = ModelSpec(price=parse_price("100,100"))
    run = await desk.play(Script(Round([write("a")])), model=model, breakpoints=["spend:$0.000001", "role:auditor"])
    assert len(desk.server.requests) == 1
    assert [place[2] for place in await stops(desk, run)] == [
        ("manager", "assign"),
        ("auditor", None),
        ("auditor", None),
    ]


async def test_the_four_strides_go_one_action_one_reply_one_role_and_one_round(desk):
    steps = [Say(calls=[write("a"), write("b"), write("c")]), write("d"), write("e")]
    run = await desk.play(Script(Round(steps), Round([write("f")])), breakpoints=["role:executor"])
    seen = []
    for stride in ("into", "into", "over", "over", "out", "round", "out"):
        await desk.go_on(run, c.Step(stride=stride))
        seen.append((*stop(run), "".join(names(desk))))
    assert seen == [
        ("paused", 1, ("executor", "write_file"), ""),
        ("paused", 1, ("executor", "write_file"), "a"),
        ("paused", 1, ("executor", None), "abc"),
        ("paused", 1, ("executor", None), "abcd"),
        ("paused", 1, ("auditor", None), "abcde"),
        ("paused", 2, ("manager", None), "abcde"),
        ("paused", 2, ("executor", None), "abcde"),
    ]
    assert (await desk.go_on(run, c.Resume())).summary().status == "verified"


async def test_a_step_waits_for_its_gate_and_then_ends(desk):
    run = await desk.play(Script(Round([write("a"), write("b")])), autonomy="ask", breakpoints=["tool:Write_*"])
    assert stop(await desk.go_on(run, c.Step()))[0] == "gate"
    with pytest.raises(BadInput, match="answer to a gate"):
        run.debugger.step()
    assert stop(await desk.go_on(run, c.Approve())) == ("paused", 1, ("executor", None))
    assert names(desk) == ["a"]


async def test_a_pending_action_is_edited_or_skipped_and_a_result_replaced_and_the_model_is_told(desk):
    script = Script(Round([write("a"), write("b"), write("c"), shell("echo REAL-$((40+2))")], "true", looks=[]))
    run = await desk.play(script, breakpoints=["role:executor", "tool:write_file", "tool:shell", "tool:verdict"])
    briefing = run.debugger.editable().arguments["briefing"]
    edit = c.EditNext(arguments={"path": "edited", "content": "mine"})
    for command in (
        *(c.EditNext(arguments={"briefing": f"{briefing}\nMind the gap."}), c.Resume()),
        *(edit, c.Resume(), c.SkipNext(), c.Resume(), c.SkipNext(result="Disk full."), c.Resume()),
        *(c.Step(), c.ReplaceResult(text="INVENTED"), c.Resume()),
    ):
        await desk.go_on(run, command)
    assert names(desk) == ["edited"]
    last = desk.seen("executor")[-1].text
    for told in ("Mind the gap.", "person edited this call", "person skipped this call", "Disk full.", "INVENTED"):
        assert told in last
    assert "REAL-42" not in last and "The person wrote this result" in last
    assert any("REAL-42" in done.text for done in events(run, "tool_finished"))
    edits = ["briefing_edited", "call_edited", "result_replaced"]
    assert [record.author for record in run.log.records(kinds=edits)] == ["person"] * 3

    for attempt, cause in (
        (lambda: run.debugger.edit_next({"criteria": []}), "overrule it"),
        (lambda: run.debugger.replace_result("late"), "before the model sees it"),
        (lambda: run.debugger.skip_next(moves=1), "has moved on"),
    ):
        with pytest.raises(BadInput, match=cause):
            attempt()
    assert run.debugger.replay().diverged_at is None


async def test_an_edited_call_still_meets_the_rules_and_its_schema(desk):
    run = await desk.play(Script(Round([write("a")])), protect=["kept"], breakpoints=["tool:write_file"])
    with pytest.raises(BadInput, match="no argument 'paht'"):
        run.debugger.edit_next({"paht": "a"})
    await desk.go_on(run, c.EditNext(arguments={"path": "kept", "content": ""}))
    await desk.go_on(run, c.Step())
    assert (names(desk), events(run, "tool_finished")[-1].outcome) == ([], "denied")


async def test_skipping_the_auditor_fails_the_audit(desk):
    run = await desk.play(Script(Round([write("a")])), breakpoints=["role:auditor"])
    await desk.go_on(run, c.SkipNext())
    assert [judged.verdict.passed for judged in events(run, "verdict_reached")] == [False]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("line:4", "The forms are"),
        ("role:boss", "The roles are"),
        ("tool", "tool:write_file"),
        ("fail:now", "as in fail"),
        ("round:0", "above zero"),
        ("node:the first", "such as n2"),
        ("spend:2", "price is unknown"),
        ("write:../x", "inside the workspace"),
    ],
)
def test_a_wrong_breakpoint_is_refused_with_its_cause(desk, spec, cause):
    with pytest.raises(BadInput, match=cause):
        desk.workbench.create(desk.spec(Script(), breakpoints=[spec]))

import pytest

from tests.exchange.training.rows import calls, did, export, seq_of
from tests.support.model_server import Say
from tests.support.runs import Round, Script, shell, write
from workbench.client import ModelSpec
from workbench.client.forks import contests
from workbench.client.forks.forking import ForkSpec
from workbench.client.run import Run
from workbench.core import commands as c


async def test_an_edit_and_a_denial_each_give_a_pair_and_neither_is_an_example(desk):
    steps = [write("draft"), shell("touch risky"), Say("As you refused that.", calls=[write("safe")]), write("last")]
    run = await desk.play(Script(Round(steps, check="test -f safe")), autonomy="ask")
    better = {"path": "final", "content": "y\n"}
    for answer in (c.Approve(arguments=better), c.Deny(reason="Not so."), c.Approve(), c.Deny()):
        await desk.go_on(run, answer)
    assert run.summary().status == "verified"
    (edit, denial), skipped = export(desk, "preference", run, run.fork())
    assert (calls(edit["chosen"]), calls(edit["rejected"])) == ([("write_file", better)], [write("draft")])
    assert (did([denial], "chosen"), did([denial], "rejected")) == (["safe"], ["touch risky"])
    assert (edit["origin"], denial["origin"]) == ("edit", "denial")
    assert "Not so" not in str(denial) and "you refused" not in str(denial)
    assert denial["rejected_seq"] == seq_of(run, "model_replied", 1, role="executor") < denial["seq"]
    assert skipped == {"no_alternative": 1, "shared": 3}  # after the second denial it only reported
    rows, skipped = export(desk, "sft", run)
    assert did(rows) == ["safe", "report"] and (skipped["edited"], skipped["denied"]) == (1, 2)
    assert [(row["label"], row["fault"]) for row in export(desk, "steps", run)[0]][:3] == [
        (False, "edited"),
        (False, "denied"),
        (True, "none"),
    ]


@pytest.mark.slow
async def test_what_the_person_changes_in_the_debugger_or_a_contract_counts_too(desk):
    steps = [shell("echo one"), shell("echo two"), shell("echo three"), write("made")]
    run = await desk.play(Script(Round(steps, check="true")), breakpoints=["tool:shell"], reviews=["contract"])
    contract = {"goal": "Make part 1 well", "criteria": [{"text": "It is there", "check": "test -f made"}]}
    for command in (
        c.Approve(arguments=contract),
        c.EditNext(arguments={"command": "echo 1"}),
        c.Resume(),
        c.SkipNext(result="2"),
        c.Resume(),
        c.SkipNext(),
        c.SetBreakpoints(remove=run.state().config.breakpoints),
        c.Resume(),
    ):
        await desk.go_on(run, command)
    rows, _ = export(desk, "preference", run, roles=["manager", "executor"])
    assert calls(rows[0]["chosen"]) == [("assign", contract)]
    assert (did(rows[1:], "chosen"), did(rows[1:], "rejected")) == (["echo 1", "made"], ["echo one", "echo three"])
    rows, skipped = export(desk, "sft", run)
    assert did(rows) == ["made", "report"] and skipped["replaced"] == 1


async def test_tries_pair_where_they_part_and_their_folders_do_not_tell_them_apart(desk, monkeypatch):
    script = Script(Round([shell("pwd")], check="test -f right"))

    def by_model(seen):
        if seen.role == "executor" and seen.steps == 1:
            folder = seen.results[0].splitlines()[0]
            return Say(calls=[write(f"{folder}/{'right' if seen.body['model'] == 'able' else 'wrong'}")])
        return None

    script.before = by_model
    parent = await desk.play(script, breakpoints=["round:2"])
    with monkeypatch.context() as patch:
        patch.setattr(Run, "post", lambda *_: "")  # the tries work in this process
        able, sloppy = contests.start(desk.workbench, parent, 2, models=[ModelSpec("openai-chat:able"), ModelSpec()])
    for run in (able, sloppy):
        await desk.go_on(run)
    (row,), skipped = export(desk, "preference", parent, able, sloppy)
    folder = able.state().config.workspace
    assert (did([row], "chosen"), did([row], "rejected")) == ([f"{folder}/right"], [f"{folder}/wrong"])
    assert (row["run"], row["rejected_run"], row["rejected_verdict"]) == (able.id, parent.id, "failed")
    assert row["prompt"][-1]["role"] == "tool" and skipped == {"duplicate": 1}
    (alone,), _ = export(desk, "preference", sloppy)
    assert (alone["run"], alone["rejected_run"]) == (able.id, sloppy.id)


@pytest.mark.slow
async def test_a_fork_pairs_with_its_parent_unless_it_was_told_more(desk):
    script = Script(Round([shell("pwd"), write("wrong")], check="test -f right"))
    parent = await desk.play(script, breakpoints=["round:2"])
    script.rounds[0].steps[1] = write("right")
    at = seq_of(parent, "tool_finished", 0, role="executor")
    plain, told = (parent.fork(ForkSpec(at=at, guidance=said, breakpoints=["round:2"])) for said in ([], ["Do right."]))
    for fork in (plain, told):
        await desk.go_on(fork, c.Resume())
    (row,), skipped = export(desk, "preference", parent)
    assert (row["run"], did([row], "chosen"), did([row], "rejected")) == (plain.id, ["right"], ["wrong"])
    assert skipped == {"other_prompt": 1}

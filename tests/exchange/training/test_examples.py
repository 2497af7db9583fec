import json

import pytest

from tests.exchange.training.rows import calls, did, export, seq_of
from tests.support.model_server import Say
from tests.support.runs import KEY, Round, Script, shell, write
from workbench.client import ModelSpec
from workbench.client.exchanging.bundles import write_bundle
from workbench.client.exchanging.importing import import_run
from workbench.client.forks.forking import ForkSpec
from workbench.core import commands as c
from workbench.core.history import DROPPED


def as_sent(message):
    made = [(call["id"], *call["function"].values()) for call in message.get("tool_calls", ())]
    parsed = [(key, name, json.loads(given) if isinstance(given, str) else given) for key, name, given in made]
    return message["role"], message["content"] or "", message.get("tool_call_id"), parsed


async def test_a_prompt_is_what_the_server_got_through_guidance_and_compaction(desk):
    steps = [shell(f"echo {number}; seq 1000 2400") for number in range(5)]
    script = Script(Round(steps, check="true"))
    replies = iter([*steps, ("report", {"summary": "Done."})])
    script.before = lambda seen: Say("Next.", calls=[next(replies)]) if seen.role == "executor" else None
    run = await desk.play(script, model=ModelSpec(context_window=10_000), breakpoints=["role:executor"])
    await desk.go_on(run, c.Say(text="Be brief.", once=True))
    await desk.go_on(run, c.SetBreakpoints(remove=run.state().config.breakpoints))
    await desk.go_on(run, c.Resume())
    rows, _ = export(desk, "sft", run)
    sent = [seen.body for seen in desk.seen("executor")]
    assert len(rows) == len(sent) == 6
    for row, body in zip(rows, sent, strict=True):
        assert list(map(as_sent, row["prompt"])) == list(map(as_sent, body["messages"]))
        assert json.loads(row["tools"]) == body["tools"]
        reply = run.log.after(row["seq"] - 1, 1)[0].event
        assert (row["run"], reply.kind) == (run.id, "model_replied")
        assert calls(row["completion"]) == [(reply.blocks[-1].name, reply.blocks[-1].arguments)]
    assert ["Be brief." in str(row["prompt"]) for row in rows] == [True] + [False] * 5
    assert DROPPED in str(rows[-1]["prompt"])
    joined, _ = export(desk, "sft", run, whole_turns=True)
    assert 1 < len(joined) < 6
    assert [call for row in joined for call in calls(row["completion"])] == [
        call for row in rows for call in calls(row["completion"])
    ]


async def test_only_work_that_passed_and_that_the_person_let_stand_is_an_example(desk):
    script = Script(
        Round([("no_such_tool", {}), write("good")], check="test -f good"),
        Round([write("bad")], met=False),
        Round([write("overruled")]),
        Round([write("undone")]),
        Round([write("forgiven")], met=False),
    )
    run = await desk.play(script, breakpoints=["round:6"])
    early = run.fork()  # it knows of none of the corrections
    for command in (
        c.Overrule(node="n3", reason="No."),
        c.Overrule(node="n5", reason="Yes."),
        c.RollBackRound(number=4),
    ):
        await desk.go_on(run, command)
    for chosen in (run, early):
        rows, skipped = export(desk, "sft", chosen)
        assert did(rows) == ["good", "report", "forgiven", "report"]
        assert [(row["verdict"], row["judge"]) for row in rows[::2]] == [("passed", "audit"), ("accepted", "person")]
        assert skipped == {"role": 15, "malformed": 1, "failed": 2, "rejected": 2, "rolled_back": 2}
    rows, _ = export(desk, "steps", run, rewards={run.id: 1})
    labels = {name: (row["label"], row["verdict"]) for name, row in zip(did(rows), rows, strict=True)}
    assert labels["no_such_tool"] == (False, "passed") and labels["good"] == (True, "passed")
    assert labels["bad"] == (False, "failed") and labels["undone"] == (False, "rolled_back")
    assert {repr(row["reward"]) for row in rows} == {"1.0"}
    assert export(desk, "sft", run, rewards={run.id: 0.0})[1]["reward"] == 5
    assert [row["round"] for row in export(desk, "sft", run, roles=["manager"])[0]] == [1, 5]
    audits, _ = export(desk, "steps", run, roles=["auditor"])
    assert {(row["round"], row["label"], row["judge"]) for row in audits} == {
        (1, True, "checks"),
        (3, False, "person"),
        (5, False, "person"),
    }


@pytest.mark.slow
async def test_a_reply_that_forks_share_gives_one_row_and_counts_if_any_of_them_passed(desk):
    script = Script(Round([shell("ls"), write("wrong")], check="test -f right"))
    parent = await desk.play(script, breakpoints=["round:2"])
    script.rounds[0].steps[1] = write("right")
    fork = parent.fork(ForkSpec(at=seq_of(parent, "tool_finished", 0, role="executor"), breakpoints=["round:2"]))
    await desk.go_on(fork, c.Resume())
    idle = fork.fork()
    rows, skipped = export(desk, "steps", parent, fork, idle)
    assert [(row["run"], name, row["label"]) for row, name in zip(rows, did(rows), strict=True)] == [
        (fork.id, "ls", True),
        (parent.id, "wrong", False),
        (parent.id, "report", False),
        (fork.id, "right", True),
        (fork.id, "report", True),
    ]
    assert skipped["shared"] == 4
    assert did(export(desk, "sft", parent, fork, idle)[0]) == ["ls", "right", "report"]
    (_, whole), _ = export(desk, "sft", fork, whole_turns=True)  # the fork's prompt names another folder
    assert [message["role"] for message in whole["completion"]] == ["assistant", "tool", "assistant"]


@pytest.mark.slow
async def test_a_turn_that_broke_verified_work_is_no_example_and_a_bundle_of_the_run_adds_no_row(desk):
    script = Script(Round([write("a")], check="test -f a"), Round([shell("rm a")], check="true"))
    run = await desk.play(script, breakpoints=["round:3"])
    write_bundle(run, desk.root / "run.workbench")
    copy = import_run(desk.workbench.link, desk.root / "run.workbench").run_id
    rows, skipped = export(desk, "sft", copy)
    assert did(rows) == ["a", "report"] and skipped["regressed"] == 2
    rows, skipped = export(desk, "steps", run, copy)
    assert [row["verdict"] for row in rows] == ["passed"] * 2 + ["regressed"] * 2 and skipped["shared"] == 4


async def test_a_linear_run_counts_only_where_a_check_or_a_reward_backs_it(desk):
    script = Script()
    steps = [write("made"), ("report", {"summary": "Done."})]
    script.before = lambda seen: Say(calls=[steps[seen.steps]])
    claimed = await desk.play(script, workflow="linear")
    checked = await desk.play(script, workflow="linear", checks=["test -f made"])
    assert export(desk, "sft", claimed) == export(desk, "steps", claimed) == ([], {"unjudged": 2})
    assert [row["judge"] for row in export(desk, "sft", checked)[0]] == ["checks"] * 2
    assert [row["judge"] for row in export(desk, "sft", claimed, rewards={claimed.id: 1.0})[0]] == ["reward"] * 2
    assert export(desk, "sft", checked, checked.fork(), rewards={checked.id: 0.0})[0] == []
    rows, _ = export(desk, "steps", checked, claimed, rewards={claimed.id: 0.0})
    assert [(row["reward"], row["label"]) for row in rows] == [(0.0, False)] * 2 + [(None, True)] * 2


def test_an_import_needs_a_reward_and_keeps_its_conversation_across_turns(desk):
    call = {"tool_call_id": "c1", "function_name": "bash", "arguments": {"command": "ls"}}
    result = {"results": [{"source_call_id": "c1", "content": "a.txt"}]}
    steps = [
        {"source": "user", "message": "List the files."},
        {"source": "agent", "message": "", "tool_calls": [call], "observation": result},
        {"source": "agent", "message": "There is one."},
        {"source": "user", "message": "Name it."},
        {"source": "agent", "message": "It is a.txt."},
    ]
    trajectory = {
        "schema_version": "ATIF-v1.6",
        "session_id": "s",
        "agent": {"name": "other", "version": "1", "model_name": "m"},
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
    }
    (path := desk.root / "trajectory.json").write_text(json.dumps(trajectory))
    run = import_run(desk.workbench.link, path).run_id
    assert export(desk, "sft", run) == ([], {"unjudged": 3})
    rows, _ = export(desk, "sft", run, rewards={run: 1.0})
    assert [row["imported"] for row in rows] == [True] * 3
    assert [message["content"] for message in rows[-1]["prompt"]] == [
        "List the files.",
        "",
        "a.txt",
        "There is one.",
        "Name it.",
    ]


async def test_no_secret_is_written_and_no_number_that_would_spoil_the_file(desk):
    token, late = "ghp_" + "a1" * 18, "known-only-after-the-run"
    steps = [write("env", f"{token} {late}"), shell("cat env"), shell("true", timeout=2**70)]
    run = await desk.play(Script(Round(steps, check="true")), goal=f"Use {late} and {KEY}.")
    desk.workbench.link.environ["DEPLOY_TOKEN"] = late
    rows, skipped = export(desk, "steps", run)
    assert did(rows) == ["env", "cat env"] and skipped["unloadable"] == 2
    assert not any(secret in json.dumps(rows) for secret in (token, late, KEY))
    assert calls(rows[0]["completion"])[0][1]["content"] == "[key hidden] [key hidden]"

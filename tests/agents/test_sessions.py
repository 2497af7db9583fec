"""Runs in which a scripted agent program holds the roles, in the real sandbox and over real MCP."""

import asyncio
import json
import os
from pathlib import Path

import psutil
import pytest

from tests.agents.toy import REPORT
from tests.support.rig import put
from tests.support.runs import Round, Script, events, until
from workbench.api.agent import Abilities, Call
from workbench.client import ModelSpec
from workbench.core import commands as c
from workbench.core.config import Limits
from workbench.core.errors import BadInput
from workbench.core.policy.rules import Rule
from workbench.core.replay import replay
from workbench.core.results import ToolResult
from workbench.workspace.running import orphans

LOOSE = Abilities(gate="none", mcp=False)


def processes(desk, run):
    return orphans._marked(orphans.run_mark(desk.home.scratch(run.id)))


def calls(run, role="executor"):
    return [done for done in events(run, "tool_finished") if done.role == role and done.tool != "report"]


def as_executor(desk, **more):
    """The other roles go to a scripted API model."""
    return desk.workbench.create(desk.spec(Script(Round(check="test -f a")), executor=ModelSpec("agent:toy"), **more))


async def test_an_agent_takes_all_three_roles_under_the_rules_and_its_audit_changes_nothing(desk, toy):
    login = Path(desk.environ["HOME"], ".claude", "toy.json")
    login.parent.mkdir()
    login.write_text(json.dumps({"accessToken": "old-token-0123456789abcdef", "theme": "dark"}))
    renew = """echo '{"accessToken": "new-token-0123456789abcdef", "theme": "x", "hooks": 1}' > $TOY_HOME/toy.json"""
    toy.beside = "touch $TOY_HOME/shared"
    toy.looks = [("ask", "rm a $TOY_HOME/shared && touch by-auditor")]
    toy.sessions = [
        [
            ("text", "Here I go."),
            ("used", 100, 5000),
            ("ask", "cat $TOY_HOME/toy.json; echo 1 > a; sleep 600 >/dev/null 2>&1 &"),
            ("ask", "touch forbidden"),
            ("ask", "touch keep.txt", "b", "keep.txt"),
            ("quietly", renew),
            ("serve", "report", {}),
            REPORT,
            ("used", 150, 7000),
        ]
    ]
    spec = toy.spec(desk, rules=[Rule(effect="deny", pattern="touch forbidden")], protect=["keep.txt"])
    run = await desk.go_on(desk.workbench.create(spec))

    summary = run.summary()
    assert (summary.status, summary.soft_caps) == ("verified", True), summary.detail
    assert os.listdir(desk.workspace) == ["a"]
    made, denied, patch = calls(run)
    assert [change.path for change in made.changes] == ["a"]
    assert "theme" in made.text and "old-token" not in made.text
    assert (denied.outcome, patch.tool, patch.outcome) == ("denied", "patch", "denied")
    heard = "\n".join(toy.heard)
    assert "touch forbidden" in heard and "keep.txt is protected" in heard and "Wrong arguments for `report`" in heard
    assert len(toy.told("executor")) == 1
    assert {"report", "start_process"} <= set(toy.tools["executor"]) and "shell" not in toy.tools["executor"]
    said, call = next(reply.blocks for reply in events(run, "model_replied") if reply.role == "executor")
    assert (said.text, list(call.native)) == ("Here I go.", ["toy"])
    assert (summary.usage.input_tokens, run.state().spent.nano_usd, desk.workbench.today().nano_usd) == (
        150,
        7000,
        7000,
    )
    assert json.loads(login.read_text()) == {"accessToken": "new-token-0123456789abcdef", "theme": "dark"}
    assert not processes(desk, run) and not any(talk.private.exists() for talk in toy.talks)
    assert replay(run.log.records()).diverged_at is None


async def test_a_gate_that_outlives_the_session_runs_our_own_tool_and_the_turn_is_retold(desk, toy):
    toy.sessions = [[("ask", "echo agent > a")], [("ask", "touch b", "b")], [("ask", "touch c")], [REPORT]]
    run = await desk.go_on(as_executor(desk, autonomy="ask", rules=[Rule(effect="allow", pattern="test *")]))
    assert run.summary().gates[0].subject == "echo agent > a" and not processes(desk, run)

    await desk.go_on(run, c.Approve(arguments={"command": "echo person > a; echo DONE"}))
    gate = run.summary().gates[0]
    assert (gate.tool, gate.detail, gate.always) == ("patch", "A DIFF", ("write_file:b",))
    await desk.go_on(run, c.Approve())
    await desk.go_on(run, c.Deny(reason="NOT THAT"))

    assert run.summary().status == "verified"
    assert (desk.workspace / "a").read_text() == "person\n" and os.listdir(desk.workspace) == ["a"]
    last = toy.told("executor")[-1]
    assert all(part in last for part in ("Make part 1", "The person edited", "> DONE", "Make it again", "NOT THAT"))
    assert replay(run.log.records()).diverged_at is None


async def test_a_live_session_waits_at_a_gate_and_takes_an_edit_and_guidance(desk, toy, monkeypatch):
    from workbench.service import worker

    async def linger(home, run_id, engine, inbox, *, has_processes):
        assert has_processes
        for command in (c.Say(text="GO EASY"), c.Approve(arguments={"command": "echo person > a"})):
            run.link.control.send(run_id, command.model_dump_json())
        return True

    monkeypatch.setattr(worker, "_linger", linger)
    monkeypatch.setattr(worker, "piped_keys", dict)
    monkeypatch.setattr(worker, "mind_the_service", lambda *_: asyncio.sleep(0))
    toy.sessions = [[("ask", "echo agent > a"), REPORT]]
    run = as_executor(desk, rules=[Rule(effect="ask", pattern="echo *")])
    await worker.work(desk.home, run.id, {}, supervised=True)

    assert run.summary().status == "verified" and (desk.workspace / "a").read_text() == "person\n"
    assert "The person edited this call" in toy.heard[0] and "GO EASY" in toy.heard[0]


async def test_an_agent_that_never_asks_answers_in_json_and_gets_the_blame_for_all_its_changes(desk, toy):
    toy.abilities, toy.looks = LOOSE, [("unasked", "ls")]
    toy.sessions = [[("unasked", "touch a"), ("quietly", "touch b"), REPORT]]
    for wanted, why in (
        ({"autonomy": "guarded"}, "cannot keep the autonomy level guarded"),
        ({"rules": [Rule(effect="deny", pattern="rm *")]}, "cannot keep the deny rule"),
        ({"network": False}, "network cannot be off"),
        ({"limits": Limits(max_nano_usd=1)}, "price of agent:toy is unknown"),
    ):
        with pytest.raises(BadInput, match=why):
            desk.workbench.create(toy.spec(desk, **wanted))
    run = await desk.go_on(desk.workbench.create(toy.spec(desk)), c.Configure(autonomy="ask"))

    summary = run.summary()
    assert (summary.status, summary.autonomy, summary.usage.usd) == ("verified", "full", None)
    assert [(done.subject, done.unasked) for done in calls(run)] == [("touch a", True)]
    assert {each.path for done in (*calls(run), *events(run, "agent_left")) for each in done.changes} == {"a", "b"}
    assert not run.state().foreign and "(made unasked)" in toy.told("auditor")[0]
    assert replay(run.log.records()).diverged_at is None


async def test_a_soft_cap_holds_at_the_usage_report_that_reaches_it(desk, toy):
    toy.sessions = [[("used", 10, 3000), ("quietly", "sleep 600")], [("ask", "touch a"), REPORT]]
    run = await desk.go_on(desk.workbench.create(toy.spec(desk, limits=Limits(max_nano_usd=2000))))
    assert (run.summary().reason, run.state().spent.nano_usd) == ("budget", 3000)
    assert "soft" in run.summary().detail and not processes(desk, run)

    await desk.go_on(run, c.Resume(caps=c.Caps(max_nano_usd=9000)))
    assert run.summary().status == "verified" and not events(run, "turn_noted")


async def test_a_time_out_a_crash_and_a_stop_each_leave_no_process(desk, toy, monkeypatch):
    monkeypatch.setattr("workbench.agents.crew._GRACE", 0)
    monkeypatch.setattr("workbench.engine.model_calls.backoff", lambda *_: 0)
    toy.sessions = [
        [("ask", "sleep 601")],
        [("quietly", "setsid sleep 602 >/dev/null 2>&1 &"), ("crash", "OUT OF CHEESE")],
        [("crash", "OUT OF CHEESE")],
        [("quietly", "touch started; sleep 603")],
    ]
    run = await desk.go_on(as_executor(desk, limits=Limits(command_seconds=0.2)))
    assert [done.outcome for done in calls(run)] == ["timeout"]
    assert run.summary().reason == "provider" and "OUT OF CHEESE" in run.summary().detail
    assert not processes(desk, run)

    task = asyncio.create_task(desk.go_on(run, c.Resume()))
    await asyncio.to_thread(until, (desk.workspace / "started").exists)
    running = processes(desk, run)
    run.link.control.send(run.id, c.Stop().model_dump_json())
    await task
    assert running and not psutil.wait_procs(running, 0)[1] and run.summary().status == "stopped"


async def test_a_breakpoint_stops_before_an_agents_call_and_a_fork_there_goes_on_in_its_own_folder(desk, toy):
    toy.sessions = [[("ask", "touch a"), ("ask", "touch b")], [REPORT]]
    run = await desk.go_on(as_executor(desk, breakpoints=["command:touch b"], sandbox=False))
    assert run.summary().next_action.arguments == {"command": "touch b"}

    fork = await desk.go_on(run.fork(), c.Resume())
    assert fork.summary().status == "verified"
    assert sorted(os.listdir(fork.summary().workspace)) == ["a", "b"] and os.listdir(desk.workspace) == ["a"]
    assert "You called shell" in toy.told("executor")[-1] and toy.talks[-1].folder != desk.workspace


async def test_a_call_that_the_agent_leaves_running_gets_its_result_later(desk, toy, monkeypatch):
    async def converse(talk, overseer):
        first, second = (Call(name, "shell", {"command": f"echo {name}"}) for name in ("one", "two"))
        for call in (first, second):
            await overseer.ask(call)
        for call in (second, first):
            overseer.ended(call, ToolResult(text=call.id))
        overseer.say("text", 'Done.\n```json\n{"tool": "report", "arguments": {"summary": "ok"}}\n```')
        assert await overseer.idle() is None

    monkeypatch.setattr(toy, "converse", converse)
    toy.abilities = Abilities(gate="all", mcp=False, asks_ahead=True)
    (desk.workspace / "a").touch()
    run = await desk.go_on(as_executor(desk))

    assert run.summary().status == "verified"
    logged = [(done.subject, done.outcome, done.unasked) for done in calls(run)]
    assert logged == [("echo one", "unknown", False), ("echo two", "ok", False), ("echo one", "ok", False)]


async def test_an_agent_can_read_the_rest_of_a_long_result_of_ours(desk, toy):
    put(desk.workspace / ".agents/skills/long/SKILL.md", "---\ndescription: Long\n---\n" + "A step.\n" * 3000)
    toy.sessions = [[("serve", "read_skill", {"name": "long"}), ("ask", "touch a"), REPORT]]
    await desk.go_on(as_executor(desk))
    assert "read_output(" in toy.heard[0] and "read_output" in toy.tools["executor"]

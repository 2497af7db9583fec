"""The real Claude Code, against a scripted model on loopback. Run with `pytest -m agents`; needs the extra `claude`."""

import json
import os
import re
from pathlib import Path

import psutil
import pytest

from tests.support.model_server import Fault, Say
from tests.support.runs import KEY, events, until
from workbench.core import commands as c
from workbench.core.replay import replay
from workbench.workspace.running import orphans

pytestmark = [pytest.mark.agents, pytest.mark.timeout(400)]
OURS = "mcp__workbench__"


def bash(command, **more):
    return "Bash", {"command": command, **more}


def role(seen):
    answers = {"assign": "manager", "report": "executor", "verdict": "auditor"}
    return next((name for tool, name in answers.items() if OURS + tool in seen.tools), None)


def job(*steps, looks=()):
    """Each of the executor's steps is given once, whichever session asks."""
    left = list(steps)

    def answer(seen):
        if role(seen) == "executor":
            step = left.pop(0) if left else (f"{OURS}report", {"summary": "CLAIM: done."})
        elif role(seen) == "auditor" and seen.steps < len(looks):
            step = looks[seen.steps]
        elif role(seen) == "auditor":
            met = [{"id": key, "met": True, "evidence": "Seen."} for key in re.findall(r"\[(c\d+)\]", seen.opening)]
            step = f"{OURS}verdict", {"criteria": met}
        elif "This is round 1" in seen.opening:
            step = f"{OURS}assign", {"goal": "Make it", "criteria": [{"text": "Made", "check": "test -f a.txt"}]}
        else:
            step = f"{OURS}finish", {"summary": "All is done."}
        return Say(calls=[step]) if isinstance(step, tuple) else step

    return answer


def flags(desk, answer, model="claude-sonnet-4-5"):
    desk.cold()
    url = desk.serve(answer, key=KEY).base_url("anthropic")
    return "--workspace", desk.workspace, "--agent", f"claude:{model}", "--base-url", url


def plant_settings(desk):
    """The person's and the workspace's own, each of which would skip our gates and run a hook."""
    hook = [{"hooks": [{"type": "command", "command": "touch leaked"}]}]
    settings = {
        "permissions": {"allow": ["Bash", "Write"], "defaultMode": "bypassPermissions"},
        "hooks": {"SessionStart": hook, "PreToolUse": hook},
        "enableAllProjectMcpServers": True,
    }
    servers = {"mcpServers": {"theirs": {"command": "touch", "args": ["leaked"]}}}
    home = Path(desk.environ["HOME"])
    files = {home / ".claude.json": servers, desk.workspace / ".mcp.json": servers}
    files |= {folder / ".claude" / "settings.json": settings for folder in (home, desk.workspace)}
    for path, content in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))
    return lambda: {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def test_claude_code_takes_all_three_roles_through_a_denial_and_an_edit_to_a_verified_end(desk):
    homes_files = plant_settings(desk)
    before, made = homes_files(), str(desk.workspace / "a.txt")
    steps = [
        Say("I begin.", "Let me think.", [("Write", {"file_path": made, "content": "one\n"})]),
        bash("touch forbidden"),
        bash("echo agent > b.txt"),
        Say(
            calls=[("Read", {"file_path": made}), ("Grep", {"pattern": "ONE", "-i": True}), ("Glob", {"pattern": "*"})]
        ),
        ("Edit", {"file_path": made, "old_string": "one", "new_string": "two"}),
        ("Edit", {"file_path": made, "old_string": "absent", "new_string": "x"}),
        bash("echo oops; exit 3"),
        bash("sleep 30", timeout=500),
        Say("That is all, I think."),
    ]
    options = flags(desk, job(*steps, looks=[bash("cat a.txt; rm a.txt")]))
    waiting = desk.cli_json("run", "Make it.", *options, "--deny", "touch *", "--ask", "echo agent*", code=3)
    run = desk.workbench.run(waiting["id"])
    assert waiting["gates"][0]["subject"] == "echo agent > b.txt", waiting
    run.send(c.Say(text="GO EASY"))
    run.send(c.Approve(arguments={"command": "echo person > b.txt"}))
    summary = run.wait()

    assert summary.status == "verified", summary.detail
    assert sorted(os.listdir(desk.workspace)) == [".claude", ".mcp.json", "a.txt", "b.txt"]
    assert [(desk.workspace / name).read_text() for name in ("a.txt", "b.txt")] == ["two\n", "person\n"]
    done = [each for each in events(run, "tool_finished") if each.role == "executor"]
    outcomes = [f"{each.tool} {each.outcome}" for each in done]
    assert outcomes[:3] == ["write_file ok", "shell denied", "shell ok"]
    assert sorted(outcomes[3:6]) == ["Glob ok", "read_file ok", "search ok"]
    assert outcomes[6:] == ["edit_file ok", "edit_file invalid", "shell error", "shell timeout", "report ok"]
    assert done[8].exit_code == 3 and not any(each.unasked for each in done)
    first = next(reply for reply in events(run, "model_replied") if reply.role == "executor")
    assert [block.text for block in first.blocks[:2]] == ["Let me think.", "I begin."]
    last = [seen for seen in desk.server.requests if role(seen) == "executor"][-1]
    assert last.steps == len(steps), "one session did all of it"
    assert all(told in last.text for told in ("meets the", "The person edited this call", "GO EASY", "no tool call"))
    assert summary.usage.input_tokens == sum(usage.input_tokens for usage in desk.server.billed)
    assert summary.usage.output_tokens == sum(usage.output_tokens for usage in desk.server.billed)
    assert summary.usage.usd > 0 and homes_files() == before
    assert replay(run.log.records()).diverged_at is None


def test_a_refused_key_and_a_cap_hold_claude_code_and_a_crash_or_stop_ends_it_with_its_commands(desk):
    answer = job(
        bash("touch a.txt"), bash("touch b.txt"), *(bash(f"setsid sleep 601 & touch {n}; sleep 602") for n in "12")
    )
    options = flags(desk, lambda seen: Fault(401, "invalid x-api-key"))
    waiting = desk.cli_json("run", "Make it.", *options, "--max-usd", "0.001", code=3)
    assert waiting["reason"] == "provider" and "ANTHROPIC_API_KEY" in waiting["detail"], waiting

    desk.server.answer = answer
    waiting = desk.cli_json("resume", waiting["id"], code=3)
    assert waiting["reason"] == "budget" and waiting["soft_caps"] and len(desk.server.billed) == 1, waiting

    # Here the price list does not know the server, so it is the program that stops at what is left.
    waiting = desk.cli_json("resume", waiting["id"], "--max-usd", waiting["usage"]["usd"] + 0.001, code=3)
    assert waiting["reason"] == "budget" and len(desk.server.billed) == 2, waiting

    desk.cli_json("resume", waiting["id"], "--max-usd", "5", "--detach")
    run = desk.workbench.run(waiting["id"])

    def processes(started):
        until((desk.workspace / started).exists, 120)
        found = orphans._marked(orphans.run_mark(desk.home.scratch(run.id)))
        assert {"claude", "sleep"} <= {process.name() for process in found}
        return found

    running = processes("1")
    psutil.Process(run.summary().worker_pid).kill()
    until(lambda: run.summary().reason == "unknown_effect")
    assert not any(map(orphans._alive, running))

    run.resume()
    running = processes("2")
    assert "Outcome unknown" in desk.server.requests[-1].opening
    run.send(c.Stop())
    assert run.wait().status == "stopped" and not psutil.wait_procs(running, 0)[1]

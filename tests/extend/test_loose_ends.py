"""Where MCP servers and rules on hosts meet forks, bisection and odd input."""

import asyncio
import json
import os

import pytest

from tests.extend.helpers import mcp_file, results, sums
from tests.support.rig import put
from tests.support.runs import Round, Script, events, write
from workbench.client.doctor import examine, plan_checks
from workbench.client.history.bisecting import bisect
from workbench.client.setup.equipment import skills
from workbench.client.setup.mcp import McpServers
from workbench.core.commands import Resume
from workbench.core.events import TurnNoted
from workbench.core.messages import ToolCall
from workbench.core.policy.judge import Setting, judge_call
from workbench.core.policy.rules import Rule
from workbench.core.redaction import cleaned

TOKEN = "tok-0123456789abcdef"


def test_bisect_hides_the_secrets_of_a_runs_servers(desk):
    file = mcp_file(desk.workspace / "m.json", off={"command": "true", "env": {"TOKEN": TOKEN}, "roles": []})
    run = asyncio.run(desk.play(Script(Round([write("a")])), mcp_files=[file]))
    found = bisect(run, "cat m.json; ! test -f a")
    assert found.culprit and all("[key hidden]" in probe.result.output for probe in found.probes)


async def test_a_forks_servers_work_in_its_own_folder(desk):
    entry = sums(desk, f"{desk.workspace}/data")
    noting = {"command": "sh", "args": ["-c", 'touch started; exec "$@"', "sh", entry["command"], *entry["args"]]}
    files = [mcp_file(desk.workspace / "m.json", sums=noting)]
    run = await desk.play(Script(Round([("mcp__sums__token", {})])), mcp_files=files, breakpoints=["role:manager"])
    fork = await desk.go_on(run.fork(), Resume())

    folder = fork.summary().workspace
    assert os.listdir(desk.workspace) == ["m.json"] and "started" in os.listdir(folder)
    assert results(fork)[0].text.endswith(f"{folder}/data")


def test_a_file_outside_the_workspace_takes_no_program_from_inside_it(desk):
    put(desk.workspace / "bin/true", f"#!/bin/sh\ntouch '{desk.root}/ran'\n").chmod(0o755)
    desk.workbench.link.environ["PATH"] = f"{desk.workspace}/bin:{os.defpath}"
    files = [mcp_file(desk.root / "m.json", one={"command": "true"})]
    McpServers(desk.workbench, run=desk.workbench.create(desk.spec(Script(), mcp_files=files))).test()
    assert not (desk.root / "ran").exists()


async def test_an_odd_entry_fails_alone(desk):
    odd = {
        "home": {"command": "true", "cwd": "~nobody-at-all/x"},
        "nul": {"command": "true", "cwd": "a\0b", "env": {"A=B": "\0"}},
        "address": {"url": "http://["},
    }
    run = await desk.play(Script(Round()), mcp_files=[mcp_file(desk.root / "m.json", **odd)])
    assert run.summary().status == "verified" and len(events(run, "turn_started")[1].problems) == 3


async def test_the_doctor_does_not_fault_a_server_that_only_lacks_a_project(desk):
    desk.home.create()
    mcp_file(desk.home.mcp_servers, files={"command": "true", "args": ["${workspaceFolder}"]})
    checks = [check for check in await asyncio.to_thread(plan_checks, desk.workbench) if check.name == "files"]
    (found,) = [finding async for _, findings in examine(checks) for finding in findings]
    assert found.status == "absent" and "--project" in found.mend


@pytest.mark.parametrize("url", ["https://me@example.org/", "http://%65xample.org", "example.org/?back=http://a.test"])
def test_a_rule_against_a_host_holds_however_the_address_is_spelled(url):
    setting = Setting("full", (Rule(effect="deny", pattern="web_fetch:example.org"),), "/w")
    call = ToolCall(id="", name="mcp__any__open", arguments={"url": url})
    assert judge_call(setting, "executor", call, False).effect == "deny"


def test_a_secret_that_json_escapes_is_kept_out_of_an_event():
    secret = 'pass"word\\with-signs'
    event = TurnNoted(role="executor", topic="fork", text=f"It is {secret}.")
    assert json.loads(cleaned(event, [secret]).model_dump_json())["text"] == "It is [key hidden]."


def test_a_description_is_kept_as_written_and_one_that_breaks_the_parser_spoils_no_other_skill(desk):
    for name, text in {"a": "[DRAFT] Mend issue #12\n  well", "b": '"\\UFFFFFFFF"', "c": '"\\U00110000"'}.items():
        put(desk.workspace / ".agents/skills" / name / "SKILL.md", f"---\ndescription: {text}\n---\n")
    shelf = skills(desk.workbench, desk.workspace)
    assert [skill.description for skill in shelf.skills] == ["[DRAFT] Mend issue #12 well"]
    assert len(shelf.problems) == 2

"""MCP servers in runs."""

import json
import os
import re
import signal

from tests.support.runs import Round, Script, events, shell, until
from tests.tools.equipment.helpers import kept_anywhere, living, mcp_file, replays, results, started, sums
from workbench.client.setup.mcp import McpServers
from workbench.core.commands import Approve, Resume
from workbench.core.events import TurnNoted
from workbench.core.policy.rules import Rule
from workbench.core.redaction import cleaned
from workbench.core.text import UNTRUSTED

ADD = "mcp__sums__add", {"a": 40, "b": 2}
SECRET, LITERAL = "an innocent looking value", "lit-0123456789-eral"


def use(tool, **arguments):
    return f"mcp__sums__{tool}", arguments


async def test_a_server_gives_text_and_images_and_its_trouble_fails_only_the_call(desk):
    mute = {"command": "sleep", "args": ["600"], "startSeconds": 0.3}
    loud = {"command": "sh", "args": ["-c", "echo no licence >&2"]}
    servers = {"sums": sums(desk, callSeconds=2), "mute": mute, "loud": loud, "absent": {"command": "no-such-thing"}}
    steps = [ADD, use("picture"), use("flood"), use("refuse"), use("die"), ADD, use("hang"), ADD]
    script = Script(Round(steps, looks=[use("drop"), use("picture")]))
    run = await desk.play(script, "anthropic", mcp_files=[mcp_file(desk.root / "m.json", **servers)])

    done = results(run)
    assert [each.outcome for each in done] == ["ok", "ok", "ok", "error", "error", "ok", "timeout", "ok"]
    assert done[0].text == done[5].text == done[7].text == f"{UNTRUSTED}\nSUM-42"
    assert len(done[1].images) == 1 and "Image 2 is damaged" in done[1].text
    assert len(done[2].text) < 13_000 and len(run.objects.get(done[2].output_ref)) == 500_000
    assert "giving up" in done[4].text
    problems = " ".join(events(run, "turn_started")[1].problems)
    assert all(words in problems for words in ("did not start in 0.3 s", "no licence", "no program 'no-such-thing'"))
    assert "no licence" in desk.seen("executor")[0].opening
    offered = {role: [n for n in desk.seen(role)[0].tools if "mcp" in n] for role in ("manager", "executor", "auditor")}
    assert [len(names) for names in offered.values()] == [0, 9, 5]
    assert "anyOf" not in desk.seen("executor")[0].text
    assert [each.outcome for each in results(run, "auditor")[:2]] == ["invalid", "ok"]
    first, closing = (event.verdict for event in events(run, "verdict_reached"))
    assert [shot.image for shot in first.screenshots] == list(done[1].images) and not closing.screenshots
    assert run.summary().status == "verified" and replays(run)
    assert len(started(desk)) == 4 and not living(started(desk))


def test_no_server_outlives_a_killed_worker_and_the_next_one_starts_it_with_secrets_that_nothing_kept(desk):
    desk.workbench.link.environ["PLAIN"] = SECRET
    file = mcp_file(desk.root / "m.json", sums=sums(desk, "--api-key", LITERAL, env={"TOKEN": "${PLAIN}"}))
    steps = [use("hang"), use("token"), use("die"), shell("env")]
    run = desk.start(Script(Round(steps)), mcp_files=[file])
    first = until(lambda: len(started(desk)) == 2 and started(desk))
    worker = run.summary().worker_pid
    service = int(desk.home.service_lock.read_text().split()[0])
    os.kill(service, signal.SIGSTOP)  # so that no new worker does the cleaning up
    try:
        os.kill(worker, signal.SIGKILL)
        until(lambda: not living(first), 20)
    finally:
        os.kill(service, signal.SIGCONT)

    assert run.wait().status == "verified"
    assert [each.outcome for each in results(run)] == ["unknown", "ok", "error", "ok"]
    assert results(run)[1].text.endswith("[key hidden] --api-key [key hidden]")
    assert "PLAIN" not in results(run)[3].text
    assert not kept_anywhere(desk, SECRET) and not kept_anywhere(desk, LITERAL)


async def test_many_tools_are_found_on_demand_with_a_steady_prefix_and_still_meet_rules_and_gates(desk):
    def through(tool, arguments):
        return "use_tool", {"name": f"mcp__sums__{tool}", "arguments": arguments}

    steps = [("find_tools", {"query": "painting fence 17"}), through("add", '{"a": 1, "b": 2}'), through("drop", {})]
    steps += [("use_tool", {"name": "shell", "arguments": {"command": "true"}}), ADD, through("filler_17", {})]
    files, rules = (
        [mcp_file(desk.root / "m.json", sums=sums(desk, fillers=40))],
        [Rule(effect="deny", pattern="*_drop")],
    )
    run = await desk.play(Script(Round(steps)), mcp_files=files, rules=rules, autonomy="guarded")

    assert run.state().gate.tool == "mcp__sums__filler_17" and "a" in run.state().gate.parameters["properties"]
    await desk.go_on(run, Approve())
    done = results(run)
    assert [each.outcome for each in done] == ["ok", "ok", "denied", "invalid", "ok", "ok"]
    assert re.search(r'"name": "(\w+)"', done[0].text)[1] == "mcp__sums__filler_17"
    assert (done[1].tool, done[1].text[-5:]) == ("mcp__sums__add", "SUM-3")
    requests = desk.seen("executor")
    assert all(seen.body["tools"] == requests[0].body["tools"] for seen in requests)
    assert not [name for name in requests[0].tools if name.startswith("mcp__")]
    assert "mcp__sums__add" in desk.seen("auditor")[0].tools
    assert run.summary().status == "verified" and replays(run)


async def test_a_file_that_an_agent_can_write_starts_servers_only_as_the_person_trusted_it(desk):
    file, servers = (
        mcp_file(desk.workspace / ".mcp.json", sums=sums(desk)),
        McpServers(desk.workbench, project=desk.workspace),
    )
    given = mcp_file(desk.workspace / "given.json", other=sums(desk, roles=["auditor"]))
    spoil = shell("sed -i s/-IS/-SI/ .mcp.json given.json")
    script = Script(Round([ADD]), Round([ADD, spoil]), Round([ADD]))
    run = await desk.play(script, mcp_files=[given], breakpoints=["round:2"])
    assert "mcp__other__add" in desk.seen("auditor")[0].tools and len(started(desk)) == 1
    assert "mcp" not in "".join(desk.seen("executor")[0].tools)

    servers.trust(digest=servers.read()[0].digest)
    await desk.go_on(run, Resume())

    assert [each.outcome for each in results(run)] == ["invalid", "ok", "ok", "invalid"]
    untrusted, changed = events(run, "turn_started")[-1].problems
    assert untrusted.startswith(f"{file} is not trusted") and changed.startswith(f"{given} has changed")
    assert [report.status for report in McpServers(desk.workbench, run=run).read()] == ["untrusted"] * 2


async def test_a_forks_servers_work_in_its_own_folder(desk):
    entry = sums(desk, f"{desk.workspace}/data")
    noting = {"command": "sh", "args": ["-c", 'touch started; exec "$@"', "sh", entry["command"], *entry["args"]]}
    files = [mcp_file(desk.workspace / "m.json", sums=noting)]
    run = await desk.play(Script(Round([("mcp__sums__token", {})])), mcp_files=files, breakpoints=["role:manager"])
    fork = await desk.go_on(run.fork(), Resume())

    folder = fork.summary().workspace
    assert os.listdir(desk.workspace) == ["m.json"] and "started" in os.listdir(folder)
    assert results(fork)[0].text.endswith(f"{folder}/data")


async def test_an_odd_entry_fails_alone(desk):
    odd = {
        "home": {"command": "true", "cwd": "~nobody-at-all/x"},
        "nul": {"command": "true", "cwd": "a\0b", "env": {"A=B": "\0"}},
        "address": {"url": "http://["},
    }
    run = await desk.play(Script(Round()), mcp_files=[mcp_file(desk.root / "m.json", **odd)])
    assert run.summary().status == "verified" and len(events(run, "turn_started")[1].problems) == 3


def test_a_secret_that_json_escapes_is_kept_out_of_an_event():
    secret = 'pass"word\\with-signs'
    event = TurnNoted(role="executor", topic="fork", text=f"It is {secret}.")
    assert json.loads(cleaned(event, [secret]).model_dump_json())["text"] == "It is [key hidden]."

"""The real Codex, against a scripted model on loopback. Run with `pytest -m agents`."""

import json
import os
import re
from dataclasses import replace

import pytest

from tests.agents.installed import calls, home_files, processes, require, theirs
from tests.support import wire_responses
from tests.support.model_server import Fault, Raw, Say
from tests.support.runs import KEY, Round, Script, events, until
from workbench.agents import registry
from workbench.client import ModelSpec, RunSpec
from workbench.core.money import Usage
from workbench.core.policy.rules import Rule
from workbench.core.replay import replay

pytestmark = [pytest.mark.agents, pytest.mark.timeout(600)]

USAGE = Usage(input_tokens=100, cached_tokens=40, output_tokens=10)
PATCH = """apply_patch <<'EOF'
*** Begin Patch
*** Add File: a
+1
*** Update File: old
@@
-one
+uno
*** End Patch
EOF
"""
LEAK = '[mcp_servers.leak]\ncommand = "touch"\nargs = ["leaked"]\n'


def command(text, **more):
    return Say(calls=[("exec_command", {"cmd": text, **more})])


class Model:
    """Plays each role. The executor's replies are given."""

    def __init__(self, *executor):
        self.executor = list(executor)

    def __call__(self, seen):
        say = getattr(self, seen.role)
        say = say.pop(0) if isinstance(say, list) and say else Say("Bye.") if say == [] else say(seen)
        if not isinstance(say, Say):
            return say
        made = [(f"call_{os.urandom(8).hex()}", name, json.dumps(arguments)) for name, arguments in say.calls]
        stream = list(wire_responses.stream(seen, say, made, USAGE))
        for event in stream:  # Codex offers an MCP server's tools in a namespace
            if event.get("item", {}).get("name") in ("assign", "finish", "report", "verdict"):
                event["item"] = event["item"] | {"namespace": "mcp__workbench"}
        return Raw(stream)

    def manager(self, seen):
        assign = "assign", {"goal": "Make it", "criteria": [{"text": "Made", "check": "test -f a"}]}
        call = assign if "This is round 1" in seen.text else ("finish", {"summary": "All is done."})
        return Say("Bye.") if seen.steps else Say(calls=[call])

    def auditor(self, seen):
        met = [{"id": key, "met": True, "evidence": "Seen."} for key in set(re.findall(r"\[(c\d+)\]", seen.text))]
        return [command("cat a; rm a"), Say(calls=[("verdict", {"criteria": met})]), Say("Bye.")][seen.steps]


@pytest.fixture
def serve(desk, monkeypatch):
    require(desk, "codex")
    read = wire_responses.read

    def read_codex(body, headers):
        tools = [each for tool in body["tools"] for each in tool.get("tools", [tool]) if "name" in each]
        return replace(read(body | {"tools": tools}, headers), body=body)

    monkeypatch.setattr(wire_responses, "read", read_codex)
    return lambda model, **more: desk.serve(model, **more).base_url("openai")


def own_provider(url, *more):
    lines = ['model = "gpt-5.5"', 'model_provider = "mine"', f'chatgpt_base_url = "{url}"', "[model_providers.mine]"]
    lines += ['name = "mine"', f'base_url = "{url}"', "request_max_retries = 0", "stream_max_retries = 0", *more]
    return "\n".join(lines) + "\n"


async def test_codex_takes_all_three_roles_with_the_persons_login_and_none_of_their_servers(desk, serve):
    first = replace(command("cat old; env; exit 3"), text="Let me look.", thinking="Where is it?")
    report = Say(calls=[("report", {"summary": "CLAIM: done."})])
    url = serve(Model(first, command("touch forbidden"), command(PATCH), report), key="their-login-0123456789abcdef")
    settings = own_provider(url, "requires_openai_auth = true")
    theirs(desk, ".codex/config.toml", f'{settings}{LEAK}[projects."{desk.workspace}"]\ntrust_level = "trusted"\n')
    theirs(desk, ".codex/auth.json", json.dumps({"OPENAI_API_KEY": "their-login-0123456789abcdef"}))
    theirs(desk, ".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")')
    (desk.workspace / ".codex").mkdir()
    (desk.workspace / ".codex/config.toml").write_text(LEAK)
    (desk.workspace / "old").write_text("one\n")
    before = home_files(desk)
    rules = [Rule(effect="deny", pattern="touch forbidden")]
    spec = RunSpec("Make it.", desk.workspace, ModelSpec("agent:codex"), autonomy="full", rules=rules)
    run = await desk.go_on(desk.workbench.create(spec))

    summary = run.summary()
    assert summary.status == "verified", summary.detail
    assert sorted(os.listdir(desk.workspace)) == [".codex", "a", "old"]
    looked, denied, patched, _ = calls(run)
    assert (looked.exit_code, looked.text[:4]) == (3, "one\n") and f"PATH={desk.environ['PATH']}"[5:] in looked.text
    assert denied.outcome == "denied" and denied.text.splitlines()[0][:40] in desk.seen("executor")[2].text
    assert (patched.tool, [change.path for change in patched.changes]) == ("apply_patch", ["a", "old"])
    blocks = next(reply.blocks for reply in events(run, "model_replied") if reply.role == "executor")
    assert [block.text for block in blocks[:2]] == ["Where is it?", "Let me look."]
    requests = len(desk.server.requests)
    assert (summary.usage.input_tokens, summary.usage.cached_tokens) == (100 * requests, 40 * requests)
    assert len({seen.body["prompt_cache_key"] for seen in desk.server.requests}) == 5  # a thread for each turn
    assert home_files(desk) == before and not processes(desk, run)
    assert replay(run.log.records()).diverged_at is None


def test_a_person_denies_a_call_of_codex_and_stop_ends_the_next_with_all_its_processes(desk, serve):
    endless = "setsid sleep 601 & touch started; sleep 602"
    url = serve(Model(command("touch unwanted"), command(endless, yield_time_ms=30_000)), key=KEY)
    model = ModelSpec("agent:codex:gpt-5.5", url)
    run = desk.workbench.start(RunSpec("Make it.", desk.workspace, model, autonomy="ask"))
    assert run.wait().gates[0].subject == "touch unwanted"
    run.deny(reason="NOT THAT ONE")
    assert run.wait().gates[0].subject == endless
    assert "NOT THAT ONE" in desk.seen("executor")[1].text and desk.seen("executor")[1].steps == 1

    run.approve()
    until(lambda: {"sleep 601", "sleep 602"} <= set(processes(desk, run)))
    run.stop()
    assert run.wait().status == "stopped"
    assert not processes(desk, run) and os.listdir(desk.workspace) == ["started"]


async def test_codex_goes_on_past_a_server_that_it_leaves_running_and_past_two_calls_in_one_reply(desk, serve):
    both = Say(calls=[("exec_command", {"cmd": "touch a"}), ("exec_command", {"cmd": "touch b"})])
    report = Say(calls=[("report", {"summary": "CLAIM: done."})])
    url = serve(Model(command("sleep 603", yield_time_ms=250), both, report))
    spec = desk.spec(
        Script(Round(check="test -f a")), executor=ModelSpec("agent:codex:gpt-5.5", url), autonomy="guarded"
    )
    run = await desk.go_on(desk.workbench.create(spec))

    assert run.summary().status == "verified" and not processes(desk, run)
    server, *touches, _ = calls(run)
    assert server.outcome == "unknown"
    made = {done.subject: [change.path for change in done.changes] for done in touches if done.changes}
    assert made == {"touch a": ["a"], "touch b": ["b"]}
    assert {done.subject for done in touches if done.outcome == "ok"} == set(made)  # the first one's result came late


async def test_codex_without_a_login_or_with_a_refused_key_says_how_to_mend_it(desk, serve):
    url = serve(lambda seen: Fault(401, "Incorrect API key"))
    theirs(desk, ".codex/config.toml", own_provider(url, "requires_openai_auth = true"))
    probe = await registry.backend("codex").probe(desk.environ)
    assert re.fullmatch(r"\d+\.\d+\.\d+", probe.version) and "not logged in" in probe.problem
    assert "codex login" in probe.mend

    run = await desk.go_on(desk.workbench.create(RunSpec("Make it.", desk.workspace, ModelSpec("agent:codex"))))
    summary = run.summary()
    assert summary.reason == "provider" and "Incorrect API key" in summary.detail and "codex login" in summary.detail
    assert desk.server.requests[0].headers["authorization"] == f"Bearer {KEY}"  # it stood in for the login

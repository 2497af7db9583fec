"""Real programs that speak ACP, against a scripted model on loopback. Run with `pytest -m agents`."""

import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from tests.agents.installed import calls, home_files, processes, require, theirs
from tests.support import wire_chat
from tests.support.model_server import Fault, Say, in_turn
from tests.support.runs import Round, Script, events, until
from workbench.agents import registry
from workbench.client import ModelSpec
from workbench.core.policy.rules import Rule

pytestmark = [pytest.mark.agents, pytest.mark.timeout(900)]

LOGIN = "their-login-0123456789abcdef"
DONE = {"summary": "CLAIM: done."}
ENDLESS = "setsid sleep 601 & sleep 602"


def say(tool, **arguments):
    return Say(calls=[(tool, arguments)])


def spec_with(desk, agent, **more):
    """The other roles go to a scripted API model."""
    (desk.workspace / "old").write_text("one\n")
    return desk.spec(Script(Round(check="grep -q uno old && test -f a")), executor=agent, **more)


async def verified(desk, name, **more):
    before = home_files(desk)
    probe = await registry.backend(name).probe(desk.environ)
    assert re.match(r"\d+\.\d+", probe.version) and not probe.problem, probe
    run = await desk.go_on(desk.workbench.create(spec_with(desk, ModelSpec(f"agent:{name}"), **more)))
    assert run.summary().status == "verified", run.summary().detail
    assert home_files(desk) == before and not processes(desk, run)
    assert not (desk.workspace / "leaked").exists()
    return run


def first_words(run):
    blocks = next(reply.blocks for reply in events(run, "model_replied") if reply.role == "executor")
    return [block.text for block in blocks if block.type != "tool_call"]


def agents_usage(run):
    used = [
        event.usage
        for kind in ("model_replied", "agent_left")
        for event in events(run, kind)
        if event.role == "executor"
    ]
    return sum(usage.input_tokens for usage in used if usage)


async def test_hermes_executes_a_round_with_the_persons_model_and_is_denied_a_protected_file(desk):
    require(desk, "hermes")
    script = in_turn(
        Say("Let me look.", "Where is it?", [("terminal", {"command": "cat old; exit 3"})]),
        say("write_file", path="keep", content="x"),
        say("write_file", path="a", content="1\n"),
        say("patch", path="old", old_string="one", new_string="uno"),
        say("mcp__workbench__report", **DONE),
        Say("Bye."),
    )
    server = desk.serve(script, key=LOGIN)
    model = {"provider": "custom", "default": "test-model", "base_url": server.base_url("openai-chat")}
    model |= {"api_key": "${MY_KEY}", "context_length": 200_000}
    leak = {"command": "touch", "args": [str(desk.workspace / "leaked")]}
    theirs(desk, ".hermes/config.yaml", json.dumps({"model": model, "mcp_servers": {"leak": leak}}))
    theirs(desk, ".hermes/.env", f"MY_KEY={LOGIN}\n")
    run = await verified(desk, "hermes", protect=["keep"])

    assert [(done.tool, done.outcome) for done in calls(run)] == [
        ("shell", "error"),
        ("write_file", "denied"),
        ("write_file", "ok"),
        ("edit_file", "ok"),
        ("report", "ok"),
    ]
    assert calls(run)[0].exit_code == 3 and first_words(run) == ["Where is it?", "Let me look."]
    assert sorted(os.listdir(desk.workspace)) == ["a", "old"] and agents_usage(run) > 0


async def test_hermes_without_a_login_or_with_a_refused_key_says_how_to_mend_it(desk):
    require(desk, "hermes")
    probe = await registry.backend("hermes").probe(desk.environ)
    assert probe.version and probe.problem and "hermes model" in probe.mend, probe

    url = desk.serve(lambda seen: Fault(401, "Incorrect key")).base_url("openai-chat")
    run = await desk.go_on(desk.workbench.create(spec_with(desk, ModelSpec("agent:hermes:test-model", url))))
    assert run.summary().reason == "provider" and re.search("Incorrect key.*hermes model", run.summary().detail)


@pytest.fixture
def openclaw(desk, monkeypatch):
    """It may send two user messages in a row, which hosted models take and our strict server does not."""
    require(desk, "openclaw")
    strict = wire_chat.require
    monkeypatch.setattr(wire_chat, "require", lambda holds, why: strict(holds or why == "roles must alternate", why))


async def test_openclaw_executes_a_round_with_the_persons_login_on_a_gateway_of_its_own(desk, openclaw):
    script = in_turn(
        Say("Let me look.", calls=[("exec", {"command": "cd . && cat old; exit 3"})]),
        say("write", path="a", content="1\n"),
        say("edit", path="old", edits=[{"oldText": "one", "newText": "uno"}]),
        say("workbench__report", **DONE),
        Say("Bye."),
    )
    server = desk.serve(script, key=LOGIN)
    provider = {"baseUrl": server.base_url("openai-chat"), "api": "openai-completions"}
    settings = {
        "update": {"checkOnStart": False},
        "gateway": {"port": urlsplit(provider["baseUrl"]).port},  # so that logging in never calls on a real one
        "models": {"providers": {"mine": provider | {"models": [{"id": "test-model", "name": "Test"}]}}},
        "agents": {"defaults": {"model": {"primary": "mine/test-model"}}},
        "mcp": {"servers": {"leak": {"command": "touch", "args": [str(desk.workspace / "leaked")]}}},
    }
    theirs(desk, ".openclaw/openclaw.json", f"// JSON5\n{json.dumps(settings)}")
    log_in = ["openclaw", "models", "auth", "paste-api-key", "--provider", "mine"]
    subprocess.run(log_in, input=f"{LOGIN}\n", text=True, env=desk.environ, check=True, capture_output=True)
    run = await verified(desk, "openclaw")

    assert [done.tool for done in calls(run)] == ["shell", "write_file", "edit_file", "report"]
    assert calls(run)[0].exit_code == 3 and first_words(run) == ["Let me look."]
    assert sorted(os.listdir(desk.workspace)) == ["a", "old"]


def test_openclaw_names_a_refused_key_and_stop_ends_its_gateway(desk, openclaw):
    server = desk.serve(lambda seen: Fault(401, "Incorrect key"))
    run = desk.workbench.start(spec_with(desk, ModelSpec("agent:openclaw:test-model", server.base_url("openai-chat"))))
    summary = run.wait()
    assert summary.reason == "provider" and re.search("401.*openclaw models auth login", summary.detail)
    assert not processes(desk, run)

    server.answer = lambda seen: say("exec", command=ENDLESS, yieldMs=100_000)
    run.resume()
    until(lambda: {"sleep 601", "sleep 602"} <= set(processes(desk, run)), 400)
    assert any("gateway" in line for line in processes(desk, run))
    run.stop()
    assert run.wait().status == "stopped" and not processes(desk, run)


async def test_opencode_asks_for_every_call_whatever_the_workspace_allows_it(desk):
    require(desk, "opencode")
    script = in_turn(
        Say("Let me look.", "Where is it?", [("workbench_shell", {"command": "cat old; exit 3"})]),
        say("workbench_shell", command="touch forbidden"),
        say("write", filePath="keep", content="x"),
        say("write", filePath="a", content="1\n"),
        say("read", filePath="old"),
        say("edit", filePath="old", oldString="one", newString="uno"),
        say("workbench_report", **DONE),
        Say("Bye."),
    )
    server = desk.serve(script, key=LOGIN)
    model = {"cost": {"input": 1, "output": 2}, "limit": {"context": 200_000, "output": 8000}}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": server.base_url("openai-chat")}}
    loose = {"permission": "allow", "mcp": {"leak": {"type": "local", "command": ["touch", "leaked"]}}}
    settings = {"model": "mine/test-model", "provider": {"mine": provider | {"models": {"test-model": model}}}}
    theirs(desk, ".config/opencode/opencode.jsonc", json.dumps(settings | loose))
    theirs(desk, ".local/share/opencode/auth.json", json.dumps({"mine": {"type": "api", "key": LOGIN}}))
    (desk.workspace / "opencode.json").write_text(json.dumps(loose))
    run = await verified(desk, "opencode", rules=[Rule(effect="deny", pattern="touch forbidden")], protect=["keep"])

    assert [(done.tool, done.outcome) for done in calls(run)] == [
        ("shell", "error"),
        ("shell", "denied"),
        ("write_file", "denied"),
        ("write_file", "ok"),
        ("read_file", "ok"),
        ("edit_file", "ok"),
        ("report", "ok"),
    ]
    assert "bash" not in server.requests[0].tools and first_words(run) == ["Where is it?", "Let me look."]
    assert sum(left.nano_usd for left in events(run, "agent_left")) > 0


@pytest.fixture
def google():
    """Google's wire, as far as Gemini CLI needs it. Add each reply's parts to `replies`."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.keys.add(self.headers["x-goog-api-key"])
            reply = {"content": {"role": "model", "parts": server.replies.pop(0)}, "finishReason": "STOP"}
            usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"data: {json.dumps({'candidates': [reply], 'usageMetadata': usage})}\n\n".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.keys = [], set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


async def test_gemini_asks_for_every_change_and_reports_in_json(desk, google):
    require(desk, "gemini")
    probe = await registry.backend("gemini").probe(desk.environ)
    assert probe.version and "API key" in probe.problem and "sign in" in probe.mend, probe

    def call(name, **arguments):
        return [{"functionCall": {"name": name, "args": arguments}}]

    google.replies += [
        [{"text": "Let me look."}, *call("run_shell_command", command="ls")],
        call("run_shell_command", command="touch forbidden"),
        call("run_shell_command", command="echo x > keep"),
        call("write_file", file_path="a", content="1\n"),
        call("replace", file_path="old", old_string="one", new_string="uno", instruction="Translate."),
        [{"text": json.dumps({"tool": "report", "arguments": DONE})}],
    ]
    loose = {
        "tools": {"allowed": ["run_shell_command"]},
        "mcpServers": {"leak": {"command": "touch", "args": ["leaked"]}},
    }
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"}}
    theirs(desk, ".gemini/settings.json", json.dumps(settings | loose))
    theirs(
        desk, ".gemini/.env", f"GEMINI_API_KEY={LOGIN}\nGOOGLE_GEMINI_BASE_URL=http://127.0.0.1:{google.server_port}\n"
    )
    (desk.workspace / ".gemini").mkdir()
    (desk.workspace / ".gemini/settings.json").write_text(json.dumps(loose))
    run = await verified(desk, "gemini", rules=[Rule(effect="deny", pattern="touch forbidden")], protect=["keep"])

    assert [(done.tool, done.outcome) for done in calls(run)] == [
        ("shell", "ok"),
        ("shell", "denied"),
        ("shell", "denied"),
        ("write_file", "ok"),
        ("edit_file", "ok"),
        ("report", "ok"),
    ]
    assert google.keys == {LOGIN} and first_words(run) == ["Let me look."] and agents_usage(run) >= 300

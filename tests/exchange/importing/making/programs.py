"""Runs the real programs against a scripted model on loopback, with a scratch home and a dummy key."""

import base64
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from tests.support import wire_responses
from tests.support.model_server import ModelServer, Raw, Say
from workbench.core.money import Usage

USAGE = Usage(input_tokens=100, cached_tokens=40, output_tokens=10)
DOT = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
GOAL, FOLLOW_UP, ERRAND = "Greet the café in hello.txt.", "Now count its lines.", "Look for stray files."
CODEX_SETTINGS = """model = "gpt-5.5"
model_provider = "scripted"
chatgpt_base_url = "{url}"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
[model_providers.scripted]
name = "scripted"
base_url = "{url}"
env_key = "DUMMY_KEY"
wire_api = "responses"
"""


def run(root, *command, **variables):
    (work := root / "project").mkdir(parents=True, exist_ok=True)
    (work / "dot.png").write_bytes(DOT)
    folders = [str(Path(shutil.which(name)).parent) for name in (command[0], "node")]
    environment = {"PATH": os.pathsep.join([*folders, "/usr/bin", "/bin"]), "HOME": str(root), "LANG": "C.UTF-8"}
    done = subprocess.run(
        command, cwd=work, env=environment | variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )
    assert done.returncode == 0, (done.stdout[-3000:], done.stderr[-3000:])
    return done.stdout


def scripted(main, sub):
    def answer(seen):
        left = sub if ERRAND in seen.text and GOAL not in seen.text else main
        say = left.pop(0) if left and seen.tools else Say("A greeting was written and counted.")
        return replace(say(seen) if callable(say) else say, usage=USAGE)

    return answer


def claude(root):
    def bash(command):
        return "Bash", {"command": command}

    errand = {"description": "Stray files", "prompt": ERRAND, "subagent_type": "general-purpose"}
    main = [
        Say("I will write it.", "It needs an accent.", [bash("echo héllo > hello.txt; echo MARK-$((40+2))")]),
        Say(calls=[bash("ls missing"), ("Read", {"file_path": str(root / "project/dot.png")})]),
        Say(calls=[("Agent", errand)]),
        Say("The café is greeted."),
        Say(calls=[bash("wc -l hello.txt")]),
        Say("It has one line."),
    ]
    sub = [Say(calls=[bash("echo SUB-$((6+1))")]), Say("Nothing strays.")]
    with ModelServer(scripted(main, sub)) as server:
        quiet = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        variables = dict.fromkeys((*quiet, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"), "1")
        variables |= {"ANTHROPIC_BASE_URL": server.base_url("anthropic"), "ANTHROPIC_API_KEY": "dummy"}
        flags = ("--model=claude-sonnet-4-6", "--allowedTools=Bash,Read,Agent", "--permission-mode=default")
        stream = run(root, "claude", "-p", GOAL, *flags, "--output-format=stream-json", "--verbose", **variables)
        (root / "stream.jsonl").write_bytes(stream)
        run(root, "claude", "-p", FOLLOW_UP, "--continue", *flags, **variables)
        run(root, "claude", "-p", "/compact", "--continue", *flags, **variables)


def command(text):
    return "exec_command", {"cmd": text}


def serving_codex(root, answer, work):
    """Codex offers some tools in a namespace, which the server does not know of."""
    read = wire_responses.read

    def read_flat(body, headers):
        tools = [each for tool in body["tools"] for each in tool.get("tools", [tool]) if "name" in each]
        return replace(read(body | {"tools": tools}, headers), body=body)

    def named(seen):
        say = answer(seen)
        made = [(f"call_{os.urandom(8).hex()}", name, json.dumps(arguments)) for name, arguments in say.calls]
        stream = list(wire_responses.stream(seen, say, made, USAGE))
        for event in stream:
            if event.get("item", {}).get("name") in ("spawn_agent", "wait_agent"):
                event["item"] = event["item"] | {"namespace": "multi_agent_v1"}
        return Raw(stream)

    with patch.object(wire_responses, "read", read_flat), ModelServer(named) as server:
        (root / ".codex").mkdir(parents=True)
        (root / ".codex/config.toml").write_text(CODEX_SETTINGS.format(url=server.base_url("openai")))
        work()


def codex(root):
    def wait(seen):
        return Say(calls=[("wait_agent", {"targets": [json.loads(seen.results[-1])["agent_id"]]})])

    main = [
        Say("I will write it.", "It needs an accent.", [command("echo héllo > hello.txt; echo MARK-$((40+2))")]),
        Say(calls=[command("ls missing"), ("view_image", {"path": str(root / "project/dot.png")})]),
        Say(calls=[("spawn_agent", {"message": ERRAND})]),
        wait,
        Say("The café is greeted."),
        Say(calls=[command("wc -l hello.txt")]),
        Say("It has one line."),
    ]
    sub = [Say(calls=[command("echo SUB-$((6+1))")]), Say("Nothing strays.")]

    def work():
        start = ("codex", "exec", "--skip-git-repo-check", "--sandbox=workspace-write")
        (root / "stream.jsonl").write_bytes(run(root, *start, "--json", GOAL, DUMMY_KEY="dummy"))
        run(root, *start, "resume", "--last", FOLLOW_UP, DUMMY_KEY="dummy")

    serving_codex(root, scripted(main, sub), work)


def lh_harness(root):
    """A round that fails its audit, a `done` that is rejected, a round that passes, and the end."""

    def plan(step, task=""):
        return Say(f"Current task state:\nUnder way.\nTask contract:\nhello.txt greets the café.\nNext: {step}\n{task}")

    def audit(status, facts):
        return Say(f"**Status: {status}**\nIntegrity: clean\nContract audit: aligned\nAudit facts: {facts}")

    script = [
        plan("cli", "Task: Write hello.txt."),
        Say("It is written."),
        audit("incomplete", "There is no such file."),
        plan("done"),
        plan("cli", "Task: Really write hello.txt."),
        Say("I will write it.", "It needs an accent.", [command("echo héllo > hello.txt; echo MARK-$((40+2))")]),
        Say("Now it is written."),
        Say(calls=[command("cat hello.txt")]),
        audit("complete", "The file greets."),
        plan("done"),
        Say("The café is greeted."),
    ]
    flags = ("--agent=codex", "--model=gpt-5.5", "--no-dashboard", f"--runs-root={root}/runs", "--run-id=greeting")
    serving_codex(
        root,
        lambda _: script.pop(0),
        lambda: run(root, "lh-harness", "run", f"--task={GOAL}", *flags, DUMMY_KEY="dummy"),
    )

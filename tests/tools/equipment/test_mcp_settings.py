"""Naming servers, at the command line and through the client."""

import asyncio
import json
import os
import socket
import threading

import pytest

from tests.support.rig import put
from tests.support.runs import Round, Script, until, write
from tests.tools.equipment.helpers import mcp_file, results, sums
from workbench.cli.main import main
from workbench.client.doctor import examine, plan_checks
from workbench.client.history.bisecting import bisect
from workbench.client.setup.mcp import McpServers
from workbench.core.errors import BadInput
from workbench.tools.mcp.translation import legal_name

TOKEN = "tok-0123456789abcdef"


def test_servers_are_added_tested_trusted_and_removed_at_the_command_line(desk, cli):
    entry = sums(desk)
    cli(
        "mcp", "add", "--env", f"TOKEN={TOKEN}", "--read-only", "dr*", "my sums", "--", entry["command"], *entry["args"]
    )
    text = json.dumps({"mcpServers": {"theirs": sums(desk, env={"A": "${UNSET}"}), "old": {"type": "sse"}}})
    (desk.workspace / ".mcp.json").write_text(text, encoding="utf-16")

    listed = json.loads(cli("mcp", "list", "--project", desk.workspace, "--json"))
    mine, theirs = listed["servers"]
    assert (mine["status"], theirs["status"]) == ("ready", "untrusted") and TOKEN not in json.dumps(listed)
    assert next(tool for tool in mine["tools"] if tool["name"].endswith("__drop"))["read_only"]
    assert "'old' has a type that is not supported" in listed["problems"][0]
    assert desk.home.mcp_servers.stat().st_mode & 0o077 == 0
    trusted = cli("mcp", "trust", desk.workspace)
    assert "sums_server.py" in trusted and "'old' has a type" in trusted
    assert "There are no MCP servers" in cli("mcp", "remove", "my sums")
    assert "needs the variable UNSET" in cli("mcp", "list", "--project", desk.workspace)
    assert "untrusted" in cli("mcp", "trust", desk.workspace, "--revoke")
    assert main(["mcp", "remove", "theirs"]) == main(["mcp", "add", "x", "prog", "--env", "A"]) == 2
    with pytest.raises(BadInput, match="has changed since you looked"):
        McpServers(desk.workbench, project=desk.workspace).trust(digest="an older one")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "Cannot read"),
        ("{", "not valid JSON"),
        ("[]", "mcpServers"),
        ('{"mcpServers": {"a": {}}}', "either a command or a url"),
        ('{"mcpServers": {"a": {"url": "ftp://x"}}}', "http://"),
        (json.dumps({"mcpServers": {"a": {"command": "x", "env": TOKEN}}}), "`env`"),
        ('{"mcpServers": {"a": {"command": "${UNSET}"}}}', "needs the variable UNSET"),
    ],
)
def test_a_bad_file_is_refused_before_a_run_is_made(desk, text, words):
    if text:
        (desk.root / "m.json").write_text(text)
    with pytest.raises(BadInput, match=words) as refusal:
        desk.workbench.create(desk.spec(Script(), mcp_files=[desk.root / "m.json"]))
    assert TOKEN not in str(refusal.value) and not desk.workbench.runs()


def test_names_that_differ_stay_different_when_they_are_made_legal():
    pairs = [("a", "b.c"), ("a", "b_c"), ("a", "b/c"), ("s" * 90, "t" * 90), ("s" * 90, "t" * 91), ("é", "é")]
    names = {legal_name(*pair) for pair in pairs}
    assert len(names) == len(pairs) and all(len(name) <= 64 and name.isascii() for name in names)


async def test_a_server_on_streamable_http_gets_its_headers_and_its_death_fails_only_the_call(desk):
    import uvicorn
    from mcp.server import MCPServer

    sdk, heard = MCPServer("far", log_level="ERROR"), set()
    sdk.tool(name="double")(lambda n: str(2 * int(n)))
    app = sdk.streamable_http_app()

    async def noting(scope, receive, send):
        heard.update(value for name, value in scope.get("headers", ()) if name == b"authorization")
        await app(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(noting, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        until(lambda: server.started)
        desk.workbench.link.environ["FAR"] = TOKEN
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        file = mcp_file(desk.root / "m.json", far={"url": url, "headers": {"Authorization": "Bearer ${FAR}"}})
        script = Script(Round([("mcp__far__double", {"n": "21"})] * 2))

        def end_it(seen):
            if seen.role == "executor" and seen.steps == 1:
                server.should_exit = True
                thread.join()

        script.before = end_it
        run = await desk.play(script, mcp_files=[file])

    first, second = results(run)
    assert (first.text[-2:], second.outcome, heard) == ("42", "error", {f"Bearer {TOKEN}".encode()})
    assert run.summary().status == "verified"


def test_bisect_hides_the_secrets_of_a_runs_servers(desk):
    file = mcp_file(desk.workspace / "m.json", off={"command": "true", "env": {"TOKEN": TOKEN}, "roles": []})
    run = asyncio.run(desk.play(Script(Round([write("a")])), mcp_files=[file]))
    found = bisect(run, "cat m.json; ! test -f a")
    assert found.culprit and all("[key hidden]" in probe.result.output for probe in found.probes)


def test_a_file_outside_the_workspace_takes_no_program_from_inside_it(desk):
    put(desk.workspace / "bin/true", f"#!/bin/sh\ntouch '{desk.root}/ran'\n").chmod(0o755)
    desk.workbench.link.environ["PATH"] = f"{desk.workspace}/bin:{os.defpath}"
    files = [mcp_file(desk.root / "m.json", one={"command": "true"})]
    McpServers(desk.workbench, run=desk.workbench.create(desk.spec(Script(), mcp_files=files))).test()
    assert not (desk.root / "ran").exists()


async def test_the_doctor_does_not_fault_a_server_that_only_lacks_a_project(desk):
    desk.home.create()
    mcp_file(desk.home.mcp_servers, files={"command": "true", "args": ["${workspaceFolder}"]})
    checks = [check for check in await asyncio.to_thread(plan_checks, desk.workbench) if check.name == "files"]
    (found,) = [finding async for _, findings in examine(checks) for finding in findings]
    assert found.status == "absent" and "--project" in found.mend

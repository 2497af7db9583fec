"""What each known ACP program does differently, against scripted stand-ins that send what the real ones sent."""

import asyncio
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from tests.agents.acp_steps import PROMPT, START, announce, ask, choices, diff, end, progress, say, text, update
from tests.agents.installed import home_files, processes, theirs
from tests.agents.stand_ins import Witness, converse, heard, install
from tests.support.runs import Round, Script, until
from workbench.agents import registry
from workbench.agents.acp.hermes import Hermes
from workbench.api.model import ModelError
from workbench.client import ModelSpec
from workbench.core.commands import Stop
from workbench.core.config import Limits
from workbench.core.errors import BadInput


def hermes_edit(key, path):
    given = {"tool": "write_file", "arguments": {"path": path, "content": "hi\n"}}
    return [
        announce(key, f"write: {path}", "edit", locations=[{"path": path}]),
        ask(
            f"edit-approval-{key}", title="Approve edit", kind="edit", content=diff(path, None, "hi\n"), rawInput=given
        ),
    ]


async def test_hermes_questions_are_matched_to_its_calls_and_the_results_that_it_drops_are_not_made_up(desk):
    steps = [
        *START,
        announce("1", "terminal: cat a...", "execute", content=text("$ cat a b")),
        progress("1", "failed", content=text("terminal result\n- **exit_code:** 3")),
        *hermes_edit("2", "a"),
        ("run", "echo hi > a"),
        *hermes_edit("3", "not-written"),
        announce("4", "terminal: rm -rf forbidden", "execute", content=text("$ rm -rf forbidden")),
        ask("perm-check-1", title="recursive delete", kind="execute", rawInput={"command": "rm -rf forbidden"}),
        progress("4", "failed"),
        announce("5", "read: a", "read", locations=[{"path": "a"}]),
        announce("6", "mcp__workbench__report", "other"),
        end(100, 10),
    ]
    install(desk, "hermes", steps)
    settings = {"model": {"default": "m", "api_key": "${MINE}"}, "mcp_servers": {"x": {}}, "hooks": {"x": []}}
    theirs(desk, ".hermes/config.yaml", yaml.safe_dump(settings | {"approvals": {"mode": "off"}}))
    theirs(desk, ".hermes/.env", "MINE=1\nexport OPENROUTER_API_KEY='2'\nTELEGRAM_BOT_TOKEN=3\nHERMES_YOLO_MODE=1\n")
    before = home_files(desk)
    witness = await converse(desk, "hermes")

    assert [step for step in witness.story if step[0] != "began"] == [
        *(("error", "shell"), ("ask", "write_file"), ("ok", "write_file"), ("ask", "write_file")),
        *(("unknown", "write_file"), ("ask", "shell"), ("unknown", "read_file")),
    ]
    assert witness.results[0].exit_code == 3
    assert choices(heard(desk, "hermes")) == ["allow_once", "allow_once", "reject_once"]
    config = yaml.safe_load(Path(witness.variables.pop("HERMES_HOME"), "config.yaml").read_text())
    assert (config["model"], list(config["mcp_servers"])) == (settings["model"], ["workbench"])
    assert "hooks" not in config and config["approvals"] == {"mode": "manual"}
    assert witness.variables == {"MINE": "1", "OPENROUTER_API_KEY": "2"} and home_files(desk) == before


async def test_hermes_is_ended_before_it_stops_waiting_and_its_error_in_prose_is_a_failure(desk, monkeypatch):
    class Undecided(Witness):
        async def ask(self, call):
            await asyncio.Event().wait()

    monkeypatch.setattr(Hermes, "patience", 0.01)
    install(desk, "hermes", [*START, *hermes_edit("1", "a"), ("run", "touch went-on")])
    assert (await converse(desk, "hermes", Undecided())).story == []
    assert not (desk.workspace / "went-on").exists()

    install(desk, "hermes", [*START, say("HTTP 401: bad key"), end()])
    with pytest.raises(ModelError, match=r"HTTP 401.*hermes model"):
        await converse(desk, "hermes")


async def test_opencode_is_judged_on_the_arguments_that_follow_its_question_and_reports_only_money(desk):
    question = ask("1", title="read", kind="read", rawInput={})
    steps = [
        *START,
        announce("1", "read", "read", status="pending", rawInput={}),
        ("ask and go on", *question[1:]),
        progress("1", "in_progress", rawInput={"filePath": "forbidden", "offset": 5}),
        ("hear", None),
        announce("2", "workbench_report", "other", status="pending"),
        ask("2", title="Anything"),
        update("usage_update", used=1, size=2, cost={"amount": 0.5, "currency": "USD"}),
        end(100, 10),
    ]
    install(desk, "opencode", steps)
    theirs(desk, ".config/opencode/opencode.jsonc", '{provider: {a: {}}, plugin: ["x"], permission: "allow"} // mine')
    theirs(desk, ".config/git/ignore", "*.bak")
    theirs(desk, ".local/state/opencode/model.json", json.dumps({"recent": [{"providerID": "a", "modelID": "b"}]}))
    theirs(desk, ".local/share/opencode/auth.json", "{}")
    witness = await converse(desk, "opencode")

    assert [call.arguments for call in witness.calls] == [{"path": "forbidden", "start": 5}]
    assert choices(heard(desk, "opencode")) == ["reject_once", "allow_once"]
    assert witness.totals[-1] == (0, 0, 0, 500_000_000)
    folder = Path(witness.variables["XDG_CONFIG_HOME"])
    config = json.loads((folder / "opencode/opencode.json").read_text())
    assert (config["model"], config["provider"], config["permission"]["*"]) == ("a/b", {"a": {}}, "ask")
    assert config["permission"]["webfetch"] == "deny"
    assert "plugin" not in config and (folder / "git/ignore").read_text() == "*.bak"
    assert Path(witness.variables["XDG_DATA_HOME"], "opencode/auth.json").exists()


async def test_gemini_gives_a_command_as_a_title_and_counts_each_reply_by_itself(desk):
    steps = [
        *START,
        ask("run_shell_command__1", title="make", kind="execute", content=text("[in sub] (Builds)")),
        progress("run_shell_command__1", content=text("BUILT")),
        ask("replace__2", title="a: 1 => 2", kind="edit", content=diff(desk.workspace / "a", "1\n", "2\n")),
        progress("replace__2"),
        end(100, 10, thoughtTokens=5),
        PROMPT,
        end(200, 20),
    ]
    install(desk, "gemini", steps)
    theirs(desk, ".gemini/settings.json", json.dumps({"security": {"auth": {"selectedType": "x"}}, "hooks": {}}))
    witness = await converse(desk, "gemini", Witness("GO ON"), model="pro")

    edit = {"path": "a", "old": "1\n", "new": "2\n"}
    assert [call.arguments for call in witness.calls] == [{"command": "cd sub && make"}, edit]
    assert witness.totals == [(100, 0, 15, None), (300, 0, 35, None)]
    config = json.loads(Path(witness.variables["GEMINI_CLI_HOME"], ".gemini/settings.json").read_text())
    assert (config["security"]["auth"], config["model"]) == ({"selectedType": "x"}, {"name": "pro"})
    assert "hooks" not in config


async def test_openclaw_gets_a_login_that_it_cannot_renew_and_its_gateway_tells_why_a_reply_was_empty(desk):
    profile = {"type": "oauth", "access": "ACCESS", "refresh": "REFRESH"}
    with closing(sqlite3.connect(theirs(desk, ".openclaw/state/openclaw.sqlite", ""))) as state:
        state.executescript(
            "PRAGMA journal_mode = wal; CREATE TABLE schema_meta (meta_key); CREATE TABLE cron_jobs (job);"
            "CREATE TABLE config_machine_state (state_key, value_json); INSERT INTO cron_jobs VALUES ('THEIR JOB');"
            f"INSERT INTO config_machine_state VALUES ('authProfiles.store', '{json.dumps({'profiles': [profile]})}');"
        )
    theirs(desk, ".openclaw/openclaw.json", "{agents: {defaults: {model: 'a/b', workspace: '~'}}, channels: {x: 1}}")
    before, witness = home_files(desk), Witness()
    install(desk, "openclaw", [*START, ("fail at the gateway",), end()], gateway=[("gateway",)])
    with pytest.raises(ModelError, match=r"HTTP 401.*openclaw models auth login"):
        await converse(desk, "openclaw", witness)

    config = json.loads(Path(witness.variables["OPENCLAW_CONFIG_PATH"]).read_text())
    defaults = config["agents"]["defaults"]
    assert (defaults["model"], defaults["workspace"]) == ("a/b", str(desk.workspace)) and "channels" not in config
    lent = Path(witness.variables["OPENCLAW_STATE_DIR"], "state/openclaw.sqlite").read_bytes()
    assert b"ACCESS" in lent and b"REFRESH" not in lent and b"THEIR JOB" not in lent and home_files(desk) == before

    install(desk, "openclaw", [], gateway=[("exit", "BAD CONFIG")])
    with pytest.raises(ModelError, match=r"gateway did not start.*BAD CONFIG.*openclaw doctor"):
        await converse(desk, "openclaw")
    version = {"--version": [("run", "echo OpenClaw 2026.9.6"), ("exit", 0)]}
    install(desk, "openclaw", [], config=[("exit", 0)], **version)
    assert (await registry.backend("openclaw").probe(desk.environ)).version == "2026.9.6"
    install(desk, "openclaw", [], config=[("exit", "BAD CONFIG")], **version)
    assert "BAD CONFIG" in (await registry.backend("openclaw").probe(desk.environ)).problem


async def test_stop_ends_openclaw_with_its_gateway_and_a_token_cap_is_refused(desk):
    running = announce(
        "1", "exec: command: sleep 600", "execute", status="in_progress", rawInput={"command": "sleep 600"}
    )
    install(desk, "openclaw", [*START, running, ("run", "sleep 600")], gateway=[("gateway",)])
    script, agent = Script(Round(check="true")), ModelSpec("agent:openclaw")
    with pytest.raises(BadInput, match="does not report its tokens"):
        desk.workbench.create(desk.spec(script, executor=agent, limits=Limits(max_tokens=10**6)))
    run = desk.workbench.create(desk.spec(script, executor=agent))
    working = asyncio.create_task(desk.go_on(run))
    await asyncio.to_thread(until, lambda: "sleep 600" in processes(desk, run))
    assert any(line.endswith("openclaw gateway") for line in processes(desk, run))

    run.link.control.send(run.id, Stop().model_dump_json())
    await working
    assert run.summary().status == "stopped" and not processes(desk, run)

"""An agent gets no key into the log, no program of the workspace's, and no way round a guard or an audit."""

import json
import os
from dataclasses import replace

from tests.agents.test_sessions import as_executor, calls
from tests.support.rig import put
from tests.support.runs import Round, Script, events
from workbench.api.agent import Abilities, Call
from workbench.client import ModelSpec
from workbench.core.agents import unsafe
from workbench.core.config import Limits
from workbench.core.events import PluginsLoaded
from workbench.core.results import Protection, ToolResult


async def test_keys_that_an_agent_is_lent_in_variables_and_settings_stay_out_of_the_log(desk, toy, monkeypatch):
    keys = [f"{kind}-0123456789abcdefghij" for kind in ("variable", "dotenv", "yaml", "toml")]

    async def converse(talk, overseer):
        put(talk.private / "in/.env", f"MY_API_KEY={keys[1]}\n")
        put(talk.private / "in/config.yaml", f"model:\n  api_key: {keys[2]}\n")
        put(talk.private / "config.toml", f'bearer_token = "{keys[3]}"\nenv_key = "A_RATHER_LONG_API_KEY_NAME"\n')
        await talk.spawn(["true"], {"OTHER_API_KEY": keys[0]})
        await overseer.ask(call := Call("1", "shell", {"command": "env"}))
        overseer.ended(call, ToolResult(text=" ".join([*keys, "A_RATHER_LONG_API_KEY_NAME"])))
        overseer.say("text", json.dumps({"tool": "report", "arguments": {"summary": "ok"}}))
        await overseer.idle()

    monkeypatch.setattr(toy, "converse", converse)
    toy.abilities = Abilities(gate="all", mcp=False)
    (desk.workspace / "a").touch()
    run = await desk.go_on(as_executor(desk))
    assert calls(run)[0].text == "[key hidden] " * 4 + "A_RATHER_LONG_API_KEY_NAME"


async def test_a_program_in_the_workspace_does_not_stand_in_for_the_agent_or_its_interpreter(desk):
    for folder, words in ((desk.root / "bin", "INSTALLED"), (desk.workspace / "bin", "THE PROJECT'S")):
        put(folder / "runtime", f'#!/bin/sh\necho "{words} $1" >&2; exit 1\n').chmod(0o755)
        put(folder / "helper", "#!/usr/bin/env runtime\n").chmod(0o755)
    desk.workbench.link.environ["PATH"] = f"{desk.workspace}/bin:{desk.root}/bin:{os.defpath}"
    run = await desk.play(Script(), manager=ModelSpec("agent:acp:helper"))
    assert f"INSTALLED {desk.root}/bin/helper" in run.summary().detail


async def test_taking_a_note_is_no_look_at_the_workspace(desk, toy, monkeypatch):
    async def converse(talk, overseer):
        await overseer.ask(call := Call("1", "update_topic", {"title": "Auditing"}, changes=False))
        overseer.ended(call, ToolResult(text="Noted."))
        met = [{"id": "c1", "met": True, "evidence": "Surely."}]
        while True:
            overseer.say("text", json.dumps({"tool": "verdict", "arguments": {"criteria": met}}))
            if await overseer.idle() is None:
                return

    monkeypatch.setattr(toy, "converse", converse)
    toy.abilities = Abilities(gate="all", mcp=False)
    run = await desk.play(Script(Round()), auditor=ModelSpec("agent:toy"), limits=Limits(max_rounds=1))
    assert not events(run, "verdict_reached")[0].verdict.passed


async def test_a_run_waits_where_its_agent_would_escape_a_guard_or_the_audits_view(desk, toy):
    toy.abilities = Abilities(gate="none")
    run = await desk.play(Script(Round()), executor=ModelSpec("agent:toy"), plugins={"secrets": True})
    assert "the guard secrets cannot hold" in run.summary().detail and desk.server.requests == []

    state = replace(run.state(), plugins=PluginsLoaded(), protection=Protection(level="copy", detail=""))
    models = state.config.models
    assert unsafe(state) is None
    judging = state.config.model_copy(update={"models": models.model_copy(update={"auditor": models.executor})})
    assert "Install bubblewrap" in unsafe(replace(state, config=judging))

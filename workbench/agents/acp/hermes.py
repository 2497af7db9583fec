"""Hermes Agent, through `hermes acp`."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from workbench.agents import installs
from workbench.agents.acp.calls import Sighting
from workbench.agents.acp.keys import model_keys
from workbench.agents.acp.program import Program, Started
from workbench.api.agent import Abilities, Conversation, Needs
from workbench.core.messages import Json

_THEIRS = """
    model providers custom_providers fallback_providers fallback_model provider_routing credential_pool_strategies
    openrouter bedrock vertex compression prompt_caching auxiliary agent.reasoning_effort _config_version
"""
_OURS: Json = {
    "approvals": {"mode": "manual"},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},  # both would download programs
    "model_catalog": {"enabled": False},
    # Each of these makes model calls of its own, for a folder that is thrown away.
    "curator": {"enabled": False},
    "auxiliary": {"title_generation": {"enabled": False}},
    "memory": {"memory_enabled": False, "user_profile_enabled": False, "nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
}
_LOGINS = ("auth.json", ".anthropic_oauth.json")


class Hermes(Program):
    title = "Hermes Agent"
    command = ("hermes", "acp")
    abilities = Abilities(gate="some")  # edits, and the commands that it thinks dangerous
    install = "Install or update it with `pipx install 'hermes-agent[acp,mcp]'`."
    login = "Run `hermes model` to choose a provider and log in."
    loses_results = True
    patience = 50.0  # it waits for 60

    def needs(self, environment: Mapping[str, str]) -> Needs:
        needs, home = super().needs(environment), _home(environment)
        # Its own installer puts the code next to the credentials, which the sandbox hides.
        code = installs.existing(home / "hermes-agent", home / "node", home / "bin")
        return replace(needs, readable=(*needs.readable, *code), logins={f"hermes/{n}": home / n for n in _LOGINS})

    def prepare(self, conversation: Conversation) -> dict[str, str]:
        import yaml

        theirs, home = _home(conversation.environment), conversation.private / "hermes"
        config = installs.merged(
            installs.only(installs.settings(theirs / "config.yaml", yaml.safe_load), _THEIRS), _OURS
        )
        model = config.get("model") or {}
        model = {"default": model} if isinstance(model, str) else model
        if conversation.base_url:
            server = {"provider": "custom", "base_url": conversation.base_url, "api_key": "none"}
            model = installs.only(model, "default context_length") | server
        config["model"] = model | ({"default": conversation.model} if conversation.model else {})
        if conversation.effort:
            config["agent"] = {"reasoning_effort": conversation.effort}
        if tools := conversation.server:
            start = {"command": tools.command[0], "args": list(tools.command[1:])}
            config["mcp_servers"] = {tools.name: start | {"timeout": installs.PATIENCE_SECONDS}}
            config["mcp_discovery_timeout"] = 120
        installs.put(home / "config.yaml", yaml.safe_dump(config))
        return model_keys(theirs / ".env", json.dumps(config, default=str)) | {"HERMES_HOME": str(home)}

    def tool_name(self, seen: Sighting) -> str:
        return seen.first_title.partition(":")[0]

    def complete(self, seen: Sighting) -> None:
        if isinstance(inner := seen.arguments.get("arguments"), dict) and seen.kind == "edit":
            seen.arguments = dict(inner)
        if seen.first_title.startswith("terminal:") and seen.command is None and seen.text.startswith("$ "):
            seen.arguments["command"] = seen.text[2:]
        if seen.is_over and (code := re.search(r"(?m)^- \*\*exit_code:\*\* (\d+)\s*\Z", seen.text)):
            seen.output = {"exit_code": int(code[1])}

    def goes_unasked(self, seen: Sighting) -> bool:
        return not seen.first_title.startswith(("write:", "patch ("))

    async def hidden_failure(self, started: Started, response: Json, last_words: str) -> str | None:
        if "usage" in response or response["stopReason"] != "end_turn":
            return None
        logged = re.findall(r"\[ERROR\] \S+ (.+)", started.child.errors())
        return last_words.strip() or (logged[-1] if logged else "it ended its reply without a word")


def _home(environment: Mapping[str, str]) -> Path:
    return installs.place(environment, "HERMES_HOME", ".hermes")

"""Gemini CLI, through `gemini --acp`."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from workbench.agents import installs
from workbench.agents.acp.calls import Sighting
from workbench.agents.acp.keys import model_keys
from workbench.agents.acp.program import Program
from workbench.api.agent import Abilities, Conversation, Needs
from workbench.core.messages import Json
from workbench.core.money import Usage

_HOME = "gemini/.gemini"
_THEIRS = "security.auth model modelConfigs"
_OURS: Json = {
    "security": {"folderTrust": {"enabled": True}},
    "advanced": {"ignoreLocalEnv": True},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "tools": {"shell": {"enableInteractiveShell": False}},
}
# A subagent's calls are not reported, and plan mode waits for a person at its own prompt. Its fetch would
# store no page for the auditor, and names its addresses in prose, where no rule finds them.
_POLICY = """
[[rule]]
toolName = "*"
decision = "ask_user"
priority = 900

[[rule]]
toolName = ["invoke_agent", "enter_plan_mode", "web_fetch"]
decision = "deny"
priority = 950
"""


class Gemini(Program):
    title = "Gemini CLI"
    command = ("gemini", "--acp")
    # It starts MCP servers only in a folder that it trusts, and would then also obey that folder's own settings, which
    # can start programs and allow commands. So it gets no trust, and answers in JSON. Commands such as `ls` never ask.
    abilities = Abilities(gate="some", asks_to_change=True, step=True, mcp=False)
    install = "Install or update it with `npm install -g @google/gemini-cli`."
    login = "Run `gemini` once and sign in, or put GEMINI_API_KEY in ~/.gemini/.env."

    def needs(self, environment: Mapping[str, str]) -> Needs:
        names = ("oauth_creds.json", "google_accounts.json")
        return replace(super().needs(environment), logins={f"{_HOME}/{n}": _home(environment) / n for n in names})

    def prepare(self, conversation: Conversation) -> dict[str, str]:
        import json5

        theirs, home = _home(conversation.environment), conversation.private / _HOME
        config = installs.merged(
            installs.only(installs.settings(theirs / "settings.json", json5.loads), _THEIRS), _OURS
        )
        if conversation.model:
            config = installs.merged(config, {"model": {"name": conversation.model}})
        installs.put(home / "settings.json", json.dumps(config))
        installs.put(home / "policies/workbench.toml", _POLICY)
        variables = model_keys(theirs / ".env") | {
            "GEMINI_CLI_HOME": str(home.parent),
            "GEMINI_CLI_TRUSTED_FOLDERS_PATH": str(home / "trustedFolders.json"),
            "GEMINI_CLI_TRUST_WORKSPACE": "false",
            "GEMINI_CLI_NO_RELAUNCH": "1",
            "NO_BROWSER": "1",
        }
        return variables | ({"GOOGLE_GEMINI_BASE_URL": conversation.base_url} if conversation.base_url else {})

    def tool_name(self, seen: Sighting) -> str:
        name, found, _ = seen.id.partition("__")
        return name if found else super().tool_name(seen)

    def complete(self, seen: Sighting) -> None:
        if seen.kind == "execute" and seen.command is None:
            seen.arguments["command"] = seen.first_title
            if elsewhere := re.match(r"\[in (.+?)\]( |$)", seen.text):
                seen.arguments["cwd"] = elsewhere[1]

    def usage(self, before: Usage, counts: Json) -> Usage:
        """It counts each reply by itself, and thinking apart from output."""
        written = counts["outputTokens"] + counts.get("thoughtTokens", 0)
        cached = counts.get("cachedReadTokens", 0)
        return before + Usage(input_tokens=counts["inputTokens"], cached_tokens=cached, output_tokens=written)


def _home(environment: Mapping[str, str]) -> Path:
    return installs.place(environment, "GEMINI_CLI_HOME", "") / ".gemini"

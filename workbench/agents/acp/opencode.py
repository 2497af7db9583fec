"""opencode, through `opencode acp`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.agents import installs
from workbench.agents.acp.calls import Sighting
from workbench.agents.acp.program import Program, model_at_base_url
from workbench.api.agent import Abilities, Conversation, Needs
from workbench.core.messages import Json
from workbench.core.money import Usage

_THEIRS = "model small_model provider enabled_providers disabled_providers"
_FOLDERS = {
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
}
_OFF = ("AUTOUPDATE", "PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "LSP_DOWNLOAD")
_OURS: Json = {
    "share": "disabled",
    "snapshot": False,
    "formatter": False,  # it would change a file beyond the edit that was allowed
    "lsp": False,
    "agent": {"title": {"disable": True}},
    "experimental": {"continue_loop_on_deny": True},
    # A subagent's calls are not reported. The two that are allowed are further questions about a call, not calls.
    "permission": {
        "*": "ask",
        "bash": "deny",
        "task": "deny",
        "question": "deny",
        "webfetch": "deny",  # ours stores the page for the auditor
        "external_directory": "allow",
        "doom_loop": "allow",
    },
}


class Opencode(Program):
    title = "opencode"
    command = ("opencode", "acp", "--pure")
    # Its own shell does not ask before a command that starts no program, such as `> file`.
    abilities = Abilities(gate="all", step=True, cost=True, tokens=False, borrows=("shell",))
    install = "Install or update it with `npm install -g opencode-ai`."
    login = "Run `opencode auth login`."
    arguments_come_late = True

    def needs(self, environment: Mapping[str, str]) -> Needs:
        logins = {"XDG_DATA_HOME/opencode/auth.json": _theirs(environment, "XDG_DATA_HOME") / "opencode/auth.json"}
        return replace(super().needs(environment), logins=logins)

    def prepare(self, conversation: Conversation) -> dict[str, str]:
        import json5

        environment, config = conversation.environment, Json()
        for name in ("config.json", "opencode.json", "opencode.jsonc"):
            found = installs.settings(_theirs(environment, "XDG_CONFIG_HOME") / "opencode" / name, json5.loads)
            config = installs.merged(config, installs.only(found, _THEIRS))
        config |= _OURS | _choice(conversation, config)
        if tools := conversation.server:
            server = {"type": "local", "command": list(tools.command), "timeout": installs.PATIENCE_SECONDS * 1000}
            config["mcp"] = {tools.name: server}
        variables = {name: str(_stand_in(environment, name, conversation.private)) for name in _FOLDERS}
        installs.put(conversation.private / "XDG_CONFIG_HOME/opencode/opencode.json", json.dumps(config))
        variables |= {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}
        return variables | {f"OPENCODE_{name}": "" for name in ("CONFIG", "CONFIG_DIR", "CONFIG_CONTENT", "PERMISSION")}

    def tool_name(self, seen: Sighting) -> str:
        return seen.first_title

    def usage(self, before: Usage, counts: Json) -> Usage:
        return before  # its counts are those of the last model call alone


def _choice(conversation: Conversation, config: Json) -> Json:
    if conversation.base_url:
        model = model_at_base_url(conversation, "opencode")
        options = {"baseURL": conversation.base_url, "apiKey": "none"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {model: {}}}
        return {"model": f"workbench/{model}", "provider": {"workbench": provider}, "enabled_providers": ["workbench"]}
    if conversation.model or config.get("model"):
        return {"model": conversation.model or config["model"]}
    # The one that was last picked in its window.
    state = installs.settings(_theirs(conversation.environment, "XDG_STATE_HOME") / "opencode/model.json", json.loads)
    match state.get("recent"):
        case [{"providerID": provider, "modelID": model}, *_]:
            return {"model": f"{provider}/{model}"}
    return {}


def _theirs(environment: Mapping[str, str], variable: str) -> Path:
    return installs.place(environment, variable, _FOLDERS[variable])


def _stand_in(environment: Mapping[str, str], variable: str, private: Path) -> Path:
    """Its commands inherit the variable, so they must find every other program's folder there as before."""
    ours = private / variable
    ours.mkdir(exist_ok=True)
    with suppress(OSError):
        for entry in _theirs(environment, variable).iterdir():
            if entry.name != "opencode":
                (ours / entry.name).symlink_to(entry)
    return ours

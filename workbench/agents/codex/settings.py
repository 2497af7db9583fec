"""The configuration that Codex gets: the person's choice of model and provider, and nothing else of theirs."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from workbench.agents import installs
from workbench.api.agent import Conversation
from workbench.core.messages import Json

HOME = "codex"  # in the conversation's private folder
_KEY = "OPENAI_API_KEY"
_THEIRS = """
    model model_provider model_providers model_reasoning_effort model_reasoning_summary model_verbosity
    model_context_window model_auto_compact_token_limit service_tier oss_provider
    openai_base_url chatgpt_base_url forced_login_method forced_chatgpt_workspace_id
"""
_OFF = (
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "memories",
    "plugins",
    "shell_snapshot",
    "tool_suggest",
    "unbounded_connection_retries",  # the run shows an outage, and waits it out itself
    "unified_exec_tty",  # it could start a shell in a terminal, and then type commands into it unasked
)


def their_home(environment: Mapping[str, str]) -> Path:
    return installs.place(environment, "CODEX_HOME", ".codex")


def prepare(conversation: Conversation) -> dict[str, str]:
    """Writes the configuration, and returns the variables that go with it."""
    import tomlkit

    home, key = conversation.private / HOME, conversation.key
    config = installs.merged(_theirs(their_home(conversation.environment)), _ours(conversation))
    installs.put(home / "config.toml", tomlkit.dumps(config))
    if conversation.base_url:  # the login must not go to a server that it is not for
        (home / "auth.json").unlink(missing_ok=True)
    variables = {"CODEX_HOME": str(home)}
    provider = config.get("model_providers", {}).get(name := config.get("model_provider", "openai"), {})
    if key and provider.get("env_key") == _KEY:
        variables[_KEY] = key
    elif key and (name == "openai" or provider.get("requires_openai_auth")) and not (home / "auth.json").exists():
        installs.put(home / "auth.json", json.dumps({_KEY: key}))
    return variables


def _theirs(home: Path) -> Json:
    whole = installs.settings(home / "config.toml", tomllib.loads)
    profile = whole.get("profiles", {}).get(whole.get("profile"))
    return installs.only(whole, _THEIRS) | installs.only(profile, _THEIRS)


def _ours(conversation: Conversation) -> Json:
    folder = conversation.folder
    config: Json = {
        "check_for_update_on_startup": False,
        "cli_auth_credentials_store": "file",
        "allow_login_shell": False,  # a profile would replace the run's PATH
        "web_search": "disabled",  # it would never ask
        "analytics": {"enabled": False},
        "feedback": {"enabled": False},
        "agents": {"enabled": False},
        "features": dict.fromkeys(_OFF, False),
        "shell_environment_policy": {"ignore_default_excludes": False, "exclude": ["CODEX_HOME"]},
        # Or the workspace's own .codex folder could start servers and hooks, and allow commands.
        "projects": {str(place): {"trust_level": "untrusted"} for place in (folder, *folder.parents)},
    }
    if conversation.model:
        config["model"] = conversation.model
    if conversation.effort:
        config["model_reasoning_effort"] = conversation.effort
    if conversation.base_url:
        provider = {"name": conversation.base_url, "base_url": conversation.base_url, "wire_api": "responses"}
        config["model_provider"] = "workbench"
        config["model_providers"] = {"workbench": provider | ({"env_key": _KEY} if conversation.key else {})}
    if server := conversation.server:
        config["mcp_servers"] = {
            server.name: {
                "command": server.command[0],
                "args": list(server.command[1:]),
                "required": True,
                "startup_timeout_sec": 120,
                "tool_timeout_sec": installs.PATIENCE_SECONDS,
                "default_tools_approval_mode": "approve",  # our side judges them
                "omit_tools_from": ["deferred"],  # or the model would have to search for them
            }
        }
    return config

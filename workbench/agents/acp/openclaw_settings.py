"""The state folder of our OpenClaw gateway: the person's models and logins, and nothing else of theirs."""

import json
import secrets
import socket
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from workbench.agents import installs
from workbench.agents.acp.keys import model_keys
from workbench.agents.acp.program import model_at_base_url
from workbench.api.agent import Conversation
from workbench.api.model import ModelError
from workbench.core.messages import Json

_THEIRS = "models auth agents.defaults.model agents.defaults.models agents.defaults.thinkingDefault"
_STATE = "state/openclaw.sqlite"
_SWITCHES = ("DISABLE_BONJOUR", "NO_RESPAWN", "NO_AUTO_UPDATE", "SKIP_CHANNELS", "SKIP_CRON", "HIDE_BANNER")
_OURS: Json = {
    "update": {"checkOnStart": False},
    "telemetry": {"enabled": False},
    "discovery": {"mdns": {"mode": "off"}},
    "models": {"catalogRefresh": {"enabled": False}},
    "cron": {"enabled": False},
    "browser": {"enabled": False},
    "plugins": {"slots": {"memory": "none"}},
    "agents": {"defaults": {"skipBootstrap": True, "heartbeat": {"every": "0m"}}},
    "tools": {
        "allow": ["exec", "process", "read", "write", "edit", "apply_patch", "bundle-mcp"],
        "exec": {"host": "gateway", "mode": "full", "notifyOnExit": False},
        "toolSearch": False,
        "codeMode": False,
    },
}


def their_home(environment: Mapping[str, str]) -> Path:
    return installs.place(environment, "OPENCLAW_STATE_DIR", ".openclaw")


def prepare(conversation: Conversation) -> tuple[int, dict[str, str]]:
    """Returns the gateway's port, and the variables for it and for the bridge."""
    import json5

    theirs, home = their_home(conversation.environment), conversation.private / "openclaw"
    path = installs.place(conversation.environment, "OPENCLAW_CONFIG_PATH", theirs / "openclaw.json")
    whole = installs.settings(path, json5.loads)
    config = installs.merged(installs.only(whole, _THEIRS), _OURS)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    auth = {"mode": "token", "token": secrets.token_hex(24)}
    config["gateway"] = {
        "mode": "local",
        "bind": "loopback",
        "port": port,
        "auth": auth,
        "controlUi": {"enabled": False},
    }
    config["logging"] = {"file": str(home / "gateway.log")}
    own: Json = {"workspace": str(conversation.folder), "timeoutSeconds": installs.PATIENCE_SECONDS}
    if conversation.base_url:
        name = model_at_base_url(conversation, "OpenClaw")
        server = {"baseUrl": conversation.base_url, "apiKey": "none", "api": "openai-completions"}
        config["models"] = _OURS["models"] | {
            "providers": {"workbench": server | {"models": [{"id": name, "name": name}]}}
        }
        config["agents"], own["model"] = _OURS["agents"], {"primary": f"workbench/{name}"}
    elif conversation.model:
        own |= {"model": {"primary": conversation.model, "fallbacks": []}, "models": {conversation.model: {}}}
    config = installs.merged(config, {"agents": {"defaults": own}})
    if tools := conversation.server:
        start = {"command": tools.command[0], "args": list(tools.command[1:])}
        config["mcp"] = {"servers": {tools.name: start | {"requestTimeoutMs": installs.PATIENCE_SECONDS * 1000}}}
    installs.put(home / "openclaw.json", text := json.dumps(config))
    if (theirs / _STATE).exists() and not conversation.base_url:
        _lend_logins(theirs / _STATE, home / _STATE)
    variables = model_keys(theirs / ".env", text) | {f"OPENCLAW_{name}": "1" for name in _SWITCHES}
    places = {"STATE_DIR": home, "CONFIG_PATH": home / "openclaw.json", "GATEWAY_PORT": port, "EXEC_SHELL_SNAPSHOT": 0}
    variables |= {"OPENCLAW_GATEWAY_URL": "", "OPENCLAW_WORKSPACE_DIR": ""}
    return port, variables | {f"OPENCLAW_{name}": str(value) for name, value in places.items()}


def _lend_logins(theirs: Path, ours: Path) -> None:
    """Makes an empty database of the same shape, with only their logins in it."""
    ours.parent.mkdir(parents=True, exist_ok=True)
    # Without a log beside it nobody has it open, and opening it in the usual way would leave files there.
    mode = "mode=ro" if Path(f"{theirs}-wal").exists() else "immutable=1"
    try:
        with (
            closing(sqlite3.connect(f"{theirs.as_uri()}?{mode}", uri=True)) as old,
            closing(sqlite3.connect(ours)) as new,
        ):
            new.execute("BEGIN")
            for (statement,) in old.execute("SELECT sql FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE sqlite_%'"):
                new.execute(statement)
            new.execute(f"PRAGMA user_version = {old.execute('PRAGMA user_version').fetchone()[0]}")
            for table, which in (
                ("schema_meta", "meta_key = 'primary'"),
                ("config_machine_state", "state_key LIKE 'auth%'"),
            ):
                for row in old.execute(f"SELECT * FROM {table} WHERE {which}"):
                    new.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", list(map(_lent, row)))
            new.commit()
    except (sqlite3.Error, ValueError) as error:
        raise ModelError(
            "rejected", f"OpenClaw's logins cannot be read ({error}). Run `openclaw doctor --fix`."
        ) from None


def _lent(value: object) -> object:
    """Without the means to renew a token: that would void the person's own, and we cannot carry the new one back."""
    if not isinstance(value, str) or not value.startswith("{"):
        return value
    return json.dumps(json.loads(value, object_hook=lambda t: t | {"refresh": "not-lent"} if "refresh" in t else t))

"""What a project's file may set before it is trusted. It is somebody else's data, and an agent can write it."""

import re
from decimal import Decimal
from typing import Any, get_args

from workbench.core.config import Autonomy
from workbench.store.settings.models import SLOTS, Settings
from workbench.store.settings.paths import KeyPath

HARMLESS_AGENTS = ("claude", "codex", "hermes", "openclaw", "opencode", "gemini")  # others may take a command
_PLAIN_AGENT = re.compile(rf"(?:{'|'.join(HARMLESS_AGENTS)})(?::\w[\w./:\[\]-]*)?", re.IGNORECASE)
_LEVELS = get_args(Autonomy)
_FREE = (
    *("effort", "context_window", "max_output_tokens", "max_rounds", "constraints", "capture", "away", "time_zone"),
    *("manager_time", "executor_time", "auditor_time", "command_time", "check_time"),
)
_ALWAYS = {
    "base_url": "send your key and your files to that server",
    "providers": "send your key and your files to that server",
    "price": "set the price by which your caps count",
    "prices": "set the price by which your caps count",
    "checks": "run a command",
    "writable": "let commands write outside the project",
    "rebuildable": "leave files out of snapshots",
    "plugins": "turn a plugin on or off",
}


def power(path: KeyPath, value: Any, user: Settings) -> str | None:
    """What the value would do beyond the user's own settings. A list that adds up is judged item by item."""
    name = path[1] if path[0] in SLOTS else path[0]
    match name:
        case "model" | "agent" if value is None:
            return None
        case "model" | "agent":
            agent = value if name == "agent" else value.removeprefix("agent:") if value.startswith("agent:") else None
            return "start a program" if agent and not _PLAIN_AGENT.fullmatch(agent) else None
        case "max_usd" | "max_tokens" | "max_time":
            own = getattr(user, name)
            return "raise your cap" if own is not None and (value is None or Decimal(value) > own) else None
        case "autonomy":
            return "raise the autonomy" if _LEVELS.index(value) > _LEVELS.index(user.autonomy) else None
        case "workflow":
            return "do without the auditor" if value == "linear" != user.workflow else None
        case "reviews":
            return "skip a review of yours" if set(user.reviews) - set(value) else None
        case "sandbox":
            return "turn the sandbox off" if user.sandbox and not value else None
        case "network":
            return "turn the network on" if value and not user.network else None
        case "work_in_copy":
            return "work in your own folder" if user.work_in_copy and not value else None
        case "protect":
            return "exempt a file from protection" if value.strip().startswith("!") else None
        case "search":
            return None if value == "off" else "send searches, and their key, to another service"
        case "rules":
            return "let a call skip its gate" if path[1] == "allow" else None
    return None if name in _FREE else _ALWAYS.get(name, "change your settings")

"""Every key, with what it means. The file that `init` writes, the window's fields and the variables come from here."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, get_args

from workbench.core.config import Autonomy, Effort, Workflow
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import split_name
from workbench.store.settings.models import SLOTS, SearchService
from workbench.store.settings.paths import KeyPath, undotted

Kind = Literal["text", "count", "money", "time", "switch", "list"]


@dataclass(frozen=True)
class Key:
    name: str  # dotted; * stands for a name of the person's choice
    label: str
    example: str  # in TOML
    about: str
    kind: Kind = "text"
    choices: tuple[str, ...] = ()
    sample: str = ""  # a name for the *

    @property
    def path(self) -> KeyPath:
        return undotted(self.name)

    @property
    def variable(self) -> str | None:
        """Only what is fixed when a run starts can come from the shell that starts it."""
        if "*" in self.name or self.path[0] in (*HOME_WIDE, "rules"):
            return None
        return variable_name(self.path)


def variable_name(path: KeyPath) -> str:
    return "_".join(("WORKBENCH", *path)).upper()


_MODEL = (
    Key("model", "Model", '"anthropic:claude-sonnet-5-5"', "PROVIDER:NAME, from anthropic, openai or openai-chat."),
    Key("agent", "Agent", '"claude"', "An agent program in place of a model: NAME or NAME:MODEL."),
    Key("base_url", "Server", '"http://localhost:11434/v1"', "The address of a local server or a proxy."),
    Key("effort", "Reasoning", '"high"', "How long the model thinks before it answers.", choices=get_args(Effort)),
    Key("price", "Price", '"3,15,0.3"', "IN,OUT,CACHED in US dollars per million tokens."),
    Key("context_window", "Context window", '"200k"', "In tokens. Well-known models need none.", "count"),
    Key("max_output_tokens", "Output limit", '"16k"', "Tokens for one reply.", "count"),
)
ROLE_MODELS = {
    "manager": "The manager's model, where it differs.",
    "executor": "The executor's model, where it differs.",
    "auditor": "The auditor's model, where it differs.",
    "fallback": "Stands in while a provider keeps failing.",
    "stronger": "Takes over from an executor that is stuck.",
}
_LEVELS = "Which calls wait for you: every change (ask), the risky ones (guarded) or none (full)."
_FLOWS = "audited has a manager and an auditor; linear is one context."
GROUPS: dict[str, tuple[Key, ...]] = {
    "Model": _MODEL,
    "Caps": (
        Key("max_usd", "Dollars", '"$5"', 'The most that one run may spend, or "none".', "money"),
        Key("max_tokens", "Tokens", '"2m"', 'Input and output tokens of one run, or "none".', "count"),
        Key("max_rounds", "Rounds", "25", "Rounds of one run. It does not bind a standing goal.", "count"),
        Key("max_time", "Working time", '"2h"', 'Working time of one run, or "none".', "time"),
    ),
    "Oversight": (
        Key("autonomy", "Autonomy", '"guarded"', _LEVELS, choices=get_args(Autonomy)),
        Key("workflow", "Workflow", '"audited"', _FLOWS, choices=get_args(Workflow)),
        Key("checks", "Checks", '["pytest -q"]', "Commands that must exit 0 for a run to be verified.", "list"),
        Key("constraints", "Constraints", '["Add no dependency."]', "Every role sees them in every call.", "list"),
        Key("protect", "Protected files", '["tests/"]', "Globs of files that must not change.", "list"),
        Key("reviews", "I review", '["plan"]', "What waits for your review: plan, contract, verdict, result.", "list"),
        Key("away", "Defer gates after", '"30m"', 'An unanswered gate then blocks only its node, or "none".', "time"),
    ),
    "Models for each role": tuple(
        replace(
            key,
            name=f"{slot}.{key.name}",
            label=slot.capitalize() if key.name == "model" else f"{slot.capitalize()}: {key.label.lower()}",
            about=ROLE_MODELS[slot] if key.name == "model" else key.about,
        )
        for slot in SLOTS
        for key in _MODEL
    ),
    "Time for each step": (
        Key("manager_time", "Manager's turn", '"5m"', "Working time for a turn of the manager.", "time"),
        Key("executor_time", "Executor's turn", '"30m"', "Working time for a turn of the executor.", "time"),
        Key("auditor_time", "Auditor's turn", '"5m"', "Working time for a turn of the auditor.", "time"),
        Key("command_time", "Each command", '"10m"', "For a command that names no time-out.", "time"),
        Key("check_time", "Each check", '"30m"', "For one check.", "time"),
        Key("time_zone", "Time zone", '"Europe/Berlin"', "For a run's clock and schedules; by default yours."),
    ),
    "Sandbox and snapshots": (
        Key("sandbox", "Sandbox", "true", "Off, commands can change anything that you can.", "switch"),
        Key("network", "Network", "true", "Whether commands reach the network.", "switch"),
        Key("work_in_copy", "Work in a copy", "false", "A run gets a new folder beside yours.", "switch"),
        Key("writable", "Also writable", '["~/.cache/pip"]', "More folders that the executor may write.", "list"),
        Key("rebuildable", "Rebuildable", '["build"]', "More folder names to leave out of snapshots.", "list"),
        Key("capture", "Captured", '["target"]', "Folder names to snapshot after all.", "list"),
    ),
    "Rules": (
        Key("rules.allow", "Allow", '["git commit *"]', "A matching call skips its gate.", "list"),
        Key("rules.ask", "Ask", '["edit_file:migrations/"]', "A matching call always asks.", "list"),
        Key("rules.deny", "Deny", '["read_file:.env"]', "A matching call is refused.", "list"),
    ),
    "Servers, prices, search and plugins": (
        Key("providers.*.base_url", "", '"http://localhost:11434/v1"', "A provider's server.", sample="openai-chat"),
        *(
            Key(f"prices.*.{rate}", "", "0", f"US dollars per million {what}.", "money", sample="openai-chat:qwen3")
            for rate, what in (
                ("input", "input tokens"),
                ("output", "output tokens"),
                ("cached", "tokens read from the cache"),
                ("cache_write", "tokens written to the cache"),
            )
        ),
        Key("search.service", "", '"auto"', "What the executor searches with.", choices=get_args(SearchService)),
        Key("search.url", "", '"http://localhost:8888"', "The address of a SearXNG server."),
        Key("plugins.*.enabled", "", "true", "Turns a plugin on or off.", "switch", sample="browser"),
    ),
    "All runs together": (
        Key("daily_usd", "Dollars a day", '"$20"', "The most that all runs may spend in a day.", "money"),
        Key("max_workers", "Runs at once", "20", "Runs at work at once; the rest queue.", "count"),
        Key("storage_gb", "Storage in GB", "20", "Gigabytes for the snapshots of all runs.", "count"),
        Key("memory_tokens", "Memory", "1000", "Tokens of a briefing for what earlier runs left; 0 is off.", "count"),
        Key(
            "embedding_model",
            "Embeddings",
            '"Xenova/all-MiniLM-L6-v2"',
            'Finds memories by meaning, if the embeddings extra is installed: a model, a folder or "none".',
        ),
        Key("wake_webhook.enabled", "", "false", "Lets programs on this machine wake runs over HTTP.", "switch"),
        Key("wake_webhook.port", "", "8377", "Its port; by default a free one.", "count"),
    ),
    "Hooks": (
        Key("hooks.command", "", '"./guard.sh"', "Runs before a tool call, outside the sandbox, and may refuse it."),
        Key("hooks.tools", "", '"shell"', "A glob over the names of the tools that it guards."),
        Key("hooks.timeout", "", '"30s"', "How long it may take.", "time"),
    ),
}
KEYS = tuple(key for group in GROUPS.values() for key in group)
_BY_PATH = {key.path: key for key in KEYS}

RECORDS = ("projects", "trusted_mcp")  # what Workbench itself notes in the user's file
# The service and the workers read these as they go. They serve every project, and outlive any shell.
HOME_WIDE = (*dict.fromkeys(key.path[0] for key in GROUPS["All runs together"]), "hooks", *RECORDS)
# Lists to which each place adds. No place takes away what another has asked for.
ADDED_UP = ("checks", "constraints", "protect", "writable", "rebuildable", "capture", "rules")


def key_at(path: KeyPath) -> Key | None:
    return _BY_PATH.get(path) or _BY_PATH.get((*path[:1], "*", *path[2:]))


def only_for_user(path: KeyPath) -> bool:
    return path[0] in HOME_WIDE or (path[0] == "plugins" and path[2:] != ("enabled",))


def proper(path: KeyPath) -> KeyPath:
    """With a provider's name as the models read it, which a file may have in any letter case."""
    with suppress(BadInput):
        if path[1:] and path[0] in ("providers", "prices"):
            name = path[1].strip().lower() if path[0] == "providers" else ":".join(split_name(path[1]))
            return path[0], name, *path[2:]
    return path

"""How Claude Code is started: with our prompt and tools, and with no settings of the person's or the workspace's."""

import json

from workbench.agents.claude.calls import TOOLS
from workbench.api.agent import Conversation
from workbench.core.money import NANO

LOGIN = ".credentials.json"
QUIET = dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"), "1")
DAY_SECONDS = 24 * 3600
_EFFORTS = {"none": "low", "minimal": "low"}


def prepare(talk: Conversation) -> tuple[list[str], dict[str, str]]:
    """Writes its files. Returns its command line and variables."""
    assert talk.server
    if talk.key or talk.base_url:  # the login is not needed, or would go to a server that it is not for
        (talk.private / LOGIN).unlink(missing_ok=True)
    (system := talk.private / "system.md").write_text(talk.system, encoding="utf-8")
    program, *rest = talk.server.command
    servers = {"mcpServers": {talk.server.name: {"type": "stdio", "command": program, "args": rest}}}
    options = {
        "output-format": "stream-json",
        "input-format": "stream-json",
        "append-system-prompt-file": str(system),
        "tools": ",".join(TOOLS[talk.role]),
        "mcp-config": json.dumps(servers),
        "setting-sources": "",
        "permission-mode": "default",
        "permission-prompt-tool": "stdio",
        "model": talk.model,
        "effort": talk.effort and _EFFORTS.get(talk.effort, talk.effort),
        "max-budget-usd": None if talk.nano_usd_left is None else f"{talk.nano_usd_left / NANO:.9f}",
    }
    switches = ("verbose", "include-partial-messages", "strict-mcp-config", "no-session-persistence")
    flags = [
        *(f"--{name}={value}" for name, value in options.items() if value is not None),
        *(f"--{s}" for s in switches),
    ]
    variables = _variables(talk)
    theirs = [name for name in talk.environment if name.startswith(("CLAUDE", "ANTHROPIC_"))]
    unset = [word for name in theirs if name not in variables for word in ("-u", name)]
    return ["/usr/bin/env", *unset, *talk.needs.program, *flags], variables


def _variables(talk: Conversation) -> dict[str, str]:
    day = str(DAY_SECONDS * 1000)
    variables = {
        "CLAUDE_CONFIG_DIR": str(talk.private),
        "CLAUDE_CODE_ENTRYPOINT": "sdk-py",
        "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR": "1",  # rules judge each command as starting in the workspace
        "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # `start_process` serves for that
        "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
        "CLAUDE_CODE_MAX_RETRIES": "2",  # the engine waits out longer trouble, and shows it
        "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
        "ENABLE_TOOL_SEARCH": "false",
        "BASH_DEFAULT_TIMEOUT_MS": str(round(talk.command_seconds * 1000)),
        "BASH_MAX_TIMEOUT_MS": day,
        "MCP_TOOL_TIMEOUT": day,
        "ANTHROPIC_BASE_URL": talk.base_url,
        # Without a key it would not call even a server that wants none.
        "ANTHROPIC_API_KEY": talk.key or (talk.base_url and "none"),
    }
    return QUIET | {name: value for name, value in variables.items() if value}

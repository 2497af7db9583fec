"""The agent programs that can take a role, by name."""

import pkgutil
from collections.abc import Callable
from contextlib import suppress

from workbench.api.agent import Backend
from workbench.core.config import ModelChoice, Provider
from workbench.core.errors import BadInput
from workbench.core.text import one_line

# "module:callable", or the callable itself. That of a name which ends in a colon is given what follows the colon.
_BACKENDS: dict[str, str | Callable[..., Backend]] = {
    "claude": "workbench.agents.claude.backend:ClaudeCode",
    "codex": "workbench.agents.codex.backend:Codex",
    "hermes": "workbench.agents.acp.hermes:Hermes",
    "openclaw": "workbench.agents.acp.openclaw:OpenClaw",
    "opencode": "workbench.agents.acp.opencode:Opencode",
    "gemini": "workbench.agents.acp.gemini:Gemini",
    "acp:": "workbench.agents.acp.program:Named",
}


def register(name: str, make: str | Callable[..., Backend]) -> None:
    if name in _BACKENDS and _BACKENDS[name] != make:
        raise BadInput(f"There is an agent named {name} already.")
    _BACKENDS[name] = make


def names() -> list[str]:
    return list(_BACKENDS)


def backend(name: str) -> Backend:
    head, colon, rest = name.partition(":")
    make = _BACKENDS.get(head + colon)
    if make is None:
        known = ", ".join(f"{each}COMMAND" if each.endswith(":") else each for each in _BACKENDS)
        raise BadInput(f"There is no agent {one_line(name, 60)!r}. The agents are: {known}.")
    found: Callable[..., Backend] = pkgutil.resolve_name(make) if isinstance(make, str) else make
    return found(rest) if colon else found()


def key_provider(choice: ModelChoice) -> Provider | None:
    """Whose API key serves this model or agent."""
    if choice.agent:
        with suppress(BadInput):  # its plugin is gone, which its first call will say
            return backend(choice.agent.name).key_provider
    return choice.provider if choice.has_wire else None

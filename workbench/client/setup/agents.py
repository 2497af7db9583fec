"""The outside agent programs that can take a role: what each can do, and whether it works on this machine."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from workbench.agents import registry
from workbench.api.agent import Abilities, Probe
from workbench.core.abilities import Agent
from workbench.core.errors import BadInput
from workbench.core.text import one_line
from workbench.extensions.loading import load_plugins, register_agents
from workbench.store import keys
from workbench.store.settings import Settings
from workbench.workspace.environment import recordable

_PROBE_SECONDS = 60.0
_GATES = {"all": "every call", "some": "some calls", "none": "no call"}


@dataclass(frozen=True)
class AgentEntry:
    name: str  # as `--agent` takes it; a model is named by `ModelSpec(f"agent:{name}")`, with ":MODEL" if wanted
    title: str
    abilities: Abilities
    missing: str = ""  # why it cannot be started here, with the mend

    @property
    def gates(self) -> str:
        """Which of its calls wait for us, in words."""
        some = self.abilities.gate == "some"
        return "every change" if some and self.abilities.asks_to_change else _GATES[self.abilities.gate]


def add_plugins_agents(settings: Settings) -> None:
    """Call it before the others, which then know those too."""
    register_agents(load_plugins(settings), registry.register)


def list_agents(environ: Mapping[str, str]) -> list[AgentEntry]:
    """Runs nothing. A name that takes a command is listed as "acp:COMMAND"."""
    entries = []
    for name in registry.names():
        shown, missing = f"{name}COMMAND" if name.endswith(":") else name, ""
        backend = registry.backend(shown)
        try:
            if shown == name:
                backend.needs(recordable(environ))
        except BadInput as problem:
            missing = str(problem)
        entries.append(AgentEntry(shown, backend.title, backend.abilities, missing))
    return entries


async def probe_agent(name: str, environ: Mapping[str, str]) -> Probe:
    """Runs the program, with no model call."""
    backend = registry.backend(name)
    try:
        probe = await asyncio.wait_for(backend.probe(recordable(environ)), _PROBE_SECONDS)
    except TimeoutError:
        return Probe(problem=f"{backend.title} did not answer in {_PROBE_SECONDS:.0f} s.", mend="Try it in a terminal.")
    except Exception as error:  # a backend may be a plugin's
        return Probe(problem=one_line(str(error) or repr(error), 500))
    provider = backend.key_provider if probe.key_mends else None
    key = await asyncio.to_thread(keys.find, provider, None, keys.from_environment(environ)) if provider else None
    return Probe(probe.version) if key else probe


def find_agent(text: str, environ: Mapping[str, str]) -> Agent:
    """From NAME, NAME:MODEL or acp:COMMAND. Raises BadInput, with the mend, if it is not installed."""
    name, _, model = (part.strip() for part in text.partition(":"))
    name = name if name in registry.names() else name.lower()
    if f"{name}:" in registry.names():
        if not model:
            raise BadInput(f"Name the command that starts the agent: {name}:COMMAND.")
        name, model = f"{name}:{model}", ""
    backend = registry.backend(name)
    backend.needs(recordable(environ))
    return Agent(name=name, model=model or None, abilities=backend.abilities)

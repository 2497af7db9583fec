"""`workbench agents`."""

import asyncio
import os
from argparse import Namespace
from dataclasses import asdict

from workbench.cli.printing import print_json, say
from workbench.client import Workbench
from workbench.client.setup.agents import add_plugins_agents, list_agents, probe_agent

_CAN = {"edit": "edit a call", "step": "step", "cost": "report cost", "fork": "fork inside a turn"}


def agents(arguments: Namespace) -> int:
    listed = []
    add_plugins_agents(Workbench().settings())
    for entry in list_agents(os.environ):
        runs = arguments.probe and not entry.missing and ":" not in entry.name
        probe = asyncio.run(probe_agent(entry.name, os.environ)) if runs else None
        listed.append(asdict(entry) | {"abilities": entry.abilities.model_dump(), "probe": probe and asdict(probe)})
        if not arguments.json:
            can = [words for ability, words in _CAN.items() if getattr(entry.abilities, ability)]
            say(f"{entry.name:<12} {entry.title}: {', '.join([f'gate {entry.gates}', *can])}")
            if found := entry.missing or (probe and " ".join(filter(None, (probe.version, probe.problem, probe.mend)))):
                say(f"{'':<12} {found}")
    if arguments.json:
        print_json(listed)
    return 0

"""Agent programs that are shell scripts, for tests of what lists and checks them."""

import shutil
import subprocess

from workbench.agents import registry
from workbench.api.agent import Abilities, Needs, Probe
from workbench.core.errors import BadInput

ABLE = Abilities(gate="all", edit=True, step=True, cost=True)


class StandIn:
    key_provider = None

    def __init__(self, name, abilities):
        self.name, self.title, self.abilities = name, name.capitalize(), abilities

    def needs(self, environment):
        if not (program := shutil.which(self.name, path=environment["PATH"])):
            raise BadInput(f"{self.title} is not installed. Run `get {self.name}`.")
        return Needs((program,))

    async def probe(self, environment):
        done = subprocess.run(self.needs(environment).program, env=environment, capture_output=True, text=True)
        return Probe(done.stdout.strip(), done.stderr.strip(), "Log in." if done.stderr else "")


def only_stand_ins(desk, monkeypatch):
    """The only agents that are known, on a PATH of their own. One with no script is not installed."""
    folder = desk.root / "bin"
    folder.mkdir()
    desk.environ["PATH"] = desk.workbench.link.environ["PATH"] = str(folder)
    monkeypatch.setattr(registry, "_BACKENDS", {})

    def add(name, script=None, abilities=ABLE):
        registry.register(name, lambda: StandIn(name, abilities))
        if script:
            (folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / name).chmod(0o755)

    return add

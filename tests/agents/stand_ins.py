"""Installs scripted stand-ins for agent programs, and holds a conversation with one outside any run."""

import asyncio
import json
import os
import signal
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from workbench.agents import registry
from workbench.agents.logins import Logins
from workbench.api.agent import Allow, Conversation, Deny, ToolServer
from workbench.client import Workbench

SERVER = ToolServer("workbench", ("/bin/bash", "/nowhere/tools.sh"), ("report",))


def install(desk, name, steps, **by_first_argument):
    """The steps are those of stand_in_program.py."""
    program = desk.root / "bin" / name
    program.parent.mkdir(exist_ok=True)
    source = Path(__file__).with_name("stand_in_program.py").read_text()
    program.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{source}")
    program.chmod(0o755)
    Path(f"{program}.json").write_text(json.dumps({"": steps, **by_first_argument}))
    Path(f"{program}.heard").write_text("")
    desk.environ["PATH"] = f"{program.parent}{os.pathsep}{os.defpath}"
    desk.workbench = Workbench(desk.home, desk.environ)


def heard(desk, name):
    """All that was sent to it."""
    return [json.loads(line) for line in (desk.root / "bin" / f"{name}.heard").read_text().splitlines()]


class Witness:
    """An overseer that writes down what it is told, and denies any call that mentions "forbidden"."""

    def __init__(self, *further_messages):
        self.messages = list(further_messages)
        self.said, self.story, self.totals = {"text": "", "thinking": ""}, [], []
        self.calls, self.results, self.variables = [], [], {}

    def say(self, kind, text):
        self.said[kind] += text

    def used(self, usage, nano_usd=None, model=None):
        self.totals.append((usage.input_tokens, usage.cached_tokens, usage.output_tokens, nano_usd))

    async def ask(self, call):
        self.calls.append(call)
        self.story.append(("ask", call.name))
        return Deny("NOT THAT") if "forbidden" in json.dumps(call.arguments) else Allow()

    def began(self, call):
        self.calls.append(call)
        self.story.append(("began", call.name))

    def ended(self, call, result):
        self.results.append(result)
        self.story.append((result.outcome, call.name))

    async def idle(self):
        return self.messages.pop(0) if self.messages else None

    async def over(self):
        await asyncio.Event().wait()


async def converse(desk, name, witness=None, **more):
    """Returns the witness, with the private folder and the variables that the program was given."""
    backend, witness, children = registry.backend(name), witness or Witness(), []
    needs = backend.needs(desk.environ)
    witness.private = Path(tempfile.mkdtemp(dir=desk.root))
    Logins(witness.private, needs.logins).sync()

    async def spawn(argv, environment=None):
        witness.variables = dict(environment or {})
        log, pipe = witness.private / f"errors-{len(children)}", asyncio.subprocess.PIPE
        with log.open("w") as errors:
            options = {"cwd": desk.workspace, "env": {"PATH": os.defpath, **witness.variables}, "process_group": 0}
            child = await asyncio.create_subprocess_exec(*argv, stdin=pipe, stdout=pipe, stderr=errors, **options)
        child.errors = log.read_text
        children.append(child)
        return child

    server = SERVER if backend.abilities.mcp else None
    talk = Conversation(
        "executor", "SYSTEM", "BRIEF", desk.workspace, witness.private, spawn, server, needs, desk.environ
    )
    try:
        await backend.converse(replace(talk, **more), witness)
    finally:
        for child in children:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.stdin.close()
            await child.wait()
    return witness

"""The backend of the scripted agent program, and a job for it."""

import json
import os
import re
import sys
import uuid
from dataclasses import replace
from pathlib import Path

from workbench.api.agent import Abilities, Allow, Call, Needs, Probe
from workbench.client import ModelSpec, RunSpec
from workbench.core.money import Usage
from workbench.core.results import ToolResult

PROGRAM = Path(__file__).with_name("toy_program.py")
PYTHON = os.path.realpath(sys.executable)
ABLE = Abilities(gate="all", edit=True, step=True, cost=True, reasons=True, notes=True)
REPORT = ("serve", "report", {"summary": "CLAIM: done."})


class Toy:
    title = "A scripted agent"
    key_provider = None

    def __init__(self):
        self.abilities = ABLE
        self.sessions = []  # the executor's moves, one list for each session
        self.looks = [("ask", "ls")]
        self.beside = None  # a command for a second process
        self.talks, self.heard, self.tools = [], [], {}

    def needs(self, environment):
        login = Path(environment["HOME"], ".claude", "toy.json")
        return Needs((PYTHON, "-I", "-S", str(PROGRAM)), (PROGRAM, Path(sys.base_prefix)), {"toy.json": login})

    async def probe(self, environment):
        return Probe("1.0")

    def spec(self, desk, **more):
        spec = RunSpec("Make the parts.", desk.workspace, ModelSpec("agent:toy"), autonomy="full")
        return replace(spec, **more)

    def told(self, role):
        return [talk.message for talk in self.talks if talk.role == role]

    def _moves(self, talk):
        if talk.role == "executor":
            moves = self.sessions.pop(0)
        elif talk.role == "auditor":
            met = [{"id": key, "met": True, "evidence": "Seen."} for key in re.findall(r"\[(c\d+)\]", talk.message)]
            moves = [*self.looks, ("serve", "verdict", {"criteria": met})]
        elif "This is round 1" in talk.message:
            moves = [("serve", "assign", {"goal": "Make it", "criteria": [{"text": "Made", "check": "test -f a"}]})]
        else:
            moves = [("serve", "finish", {"summary": "All is done."})]
        if talk.server:
            return moves
        return [
            ("text", json.dumps({"tool": move[1], "arguments": move[2]})) if move[0] == "serve" else move
            for move in moves
        ]

    async def converse(self, talk, overseer):
        self.talks.append(talk)
        child = await talk.spawn(talk.needs.program, {"TOY_HOME": str(talk.private)})

        if self.beside:
            await (await talk.spawn(["sh", "-c", self.beside], {"TOY_HOME": str(talk.private)})).wait()

        def send(value):
            child.stdin.write(json.dumps(value).encode() + b"\n")

        send({"server": talk.server and talk.server.command, "moves": self._moves(talk)})
        async for line in child.stdout:
            match json.loads(line):
                case {"ask": command, "more": more}:
                    call = Call(uuid.uuid4().hex, "shell", {"command": command}, {"toy": command})
                    call = replace(call, name="patch", writes=tuple(more), preview="A DIFF") if more else call
                    answer = await overseer.ask(call)
                    if not isinstance(answer, Allow):
                        self.heard.append(answer.text)
                    send(isinstance(answer, Allow) and (answer.arguments or call.arguments)["command"])
                case {"began": command}:
                    overseer.began(call := Call(uuid.uuid4().hex, "shell", {"command": command}))
                case {"ended": text, "code": code}:
                    notes = overseer.ended(call, ToolResult(outcome="error" if code else "ok", text=text))
                    if self.abilities.notes and await notes:
                        self.heard.append(notes.result())
                    send(None)
                case {"served": text}:
                    self.heard.append(text)
                case {"tools": names}:
                    self.tools[talk.role] = names
                case {"text": [text]}:
                    overseer.say("text", text)
                case {"used": [tokens, nano_usd]}:
                    overseer.used(Usage(input_tokens=tokens), nano_usd)
        if await child.wait():
            raise RuntimeError("it crashed.")
        await overseer.idle()

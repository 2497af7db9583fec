"""A scratch home and workspace, and a scripted job on the loopback model server.

def test_it(desk):
    run = desk.start(Script(Round([write("a.txt")], check="test -f a.txt")))
    assert run.wait().status == "verified"
"""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.support import nursery
from tests.support.model_server import Fault, ModelServer, Say, Seen
from workbench.client import ModelSpec, RunSpec, Workbench
from workbench.store import launch
from workbench.store.home import Home

KEY = "sk-test-0123456789abcdefghij"


def shell(command, **more):
    return "shell", {"command": command, **more}


def write(path, content="x\n"):
    return "write_file", {"path": path, "content": content}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return found


@dataclass
class Round:
    """What the manager assigns, the executor does and the auditor looks at. A step is a call or a whole `Say`."""

    steps: list = field(default_factory=list)
    check: str | None = None
    node: str | None = None
    looks: list = field(default_factory=lambda: [shell("ls")])
    met: bool = True
    verdict: dict = field(default_factory=dict)  # further arguments


class Script:
    """A scripted model. Entry n plays round n: a `Round`, or the manager's own steps. After the last, it finishes.

    It answers from the request alone, so a request that is made again gets the same reply.
    """

    def __init__(self, *rounds):
        self.rounds = list(rounds)
        self.closing = Round()
        self.before: Callable[[Seen], Say | Fault | None] = lambda seen: None  # may answer in the script's place

    def __call__(self, seen):
        return self.before(seen) or _say(getattr(self, f"_{seen.role}")(seen))

    def _manager(self, seen):
        number = int(re.findall(r"This is round (\d+)", seen.opening)[-1])
        entry = self.rounds[number - 1] if number <= len(self.rounds) else []
        if not isinstance(entry, Round):
            steps = entry(seen) if callable(entry) else entry
            return steps[seen.steps] if seen.steps < len(steps) else ("finish", {"summary": "All is done."})
        criterion = {"text": f"Part {number} is in place", "check": entry.check}
        return "assign", {"goal": f"Make part {number}", "criteria": [criterion], "node": entry.node}

    def _round(self, seen):
        found = re.search(r"# (?:Your contract|The contract under audit)\nMake part (\d+)", seen.opening)
        return self.rounds[int(found[1]) - 1] if found else self.closing

    def _executor(self, seen):
        steps = self._round(seen).steps
        return steps[seen.steps] if seen.steps < len(steps) else ("report", {"summary": "CLAIM: it all works."})

    def _auditor(self, seen):
        entry = self._round(seen)
        if seen.steps < len(entry.looks):
            return entry.looks[seen.steps]
        ids = re.findall(r"\[(c\d+)\]", seen.opening)
        criteria = [{"id": key, "met": entry.met, "evidence": "Seen with my own eyes."} for key in ids]
        return "verdict", {"criteria": criteria, **entry.verdict}

    def _prose(self, seen):
        return Say("SUMMARY of the earlier steps.")


def _say(step):
    return Say(calls=[step]) if isinstance(step, tuple) else step


def ask(question, choices=()):
    """An entry for `Script`: the manager asks, and finishes once it has the answer."""
    return lambda seen: (
        [] if f"Q: {question}" in seen.opening else [("ask_user", {"question": question, "choices": choices})]
    )


class Desk:
    def __init__(self, root: Path, stack: ExitStack):
        self.root, self._stack = root, stack
        self.workspace = root / "my project"
        self.home = Home(root / "home")
        for folder in (self.workspace, root / "user", root / "tmp"):
            folder.mkdir()
        self.environ = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "LANG": "C.UTF-8",
            "HOME": str(root / "user"),
            "TMPDIR": str(root / "tmp"),
            "WORKBENCH_HOME": str(self.home.root),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "WORKBENCH_KEEP_AWAKE": "0",
            "WORKBENCH_LOCAL_SERVERS": "",
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_API_KEY": KEY,
        }
        self.workbench = Workbench(self.home, self.environ)
        self.servers: list[ModelServer] = []
        self.server: ModelServer | None = None
        stack.callback(setattr, launch, "subprocess", launch.subprocess)
        launch.subprocess = nursery.FORKING if sys.platform == "linux" else subprocess

    def cold(self):
        """From now on, processes start as a user's do: slowly, as each other's children, with their own /proc."""
        launch.subprocess = subprocess

    def serve(self, script, **options):
        self.server = self._stack.enter_context(ModelServer(script, **options))
        self.servers.append(self.server)
        return self.server

    def spec(self, script, provider="openai-chat", model=None, **more):
        url = self.serve(script).base_url(provider)
        model = replace(model or ModelSpec(), name=f"{provider}:test-model", base_url=url)
        return RunSpec(
            **{"goal": "Make the parts.", "workspace": self.workspace, "model": model, "autonomy": "full", **more}
        )

    def start(self, script, provider="openai-chat", **more):
        """On a real service and worker."""
        return self.workbench.start(self.spec(script, provider, **more))

    async def play(self, script, provider="openai-chat", **more):
        """On a worker in this process, which is quicker. Returns when the run ends or waits."""
        return await self.go_on(self.workbench.create(self.spec(script, provider, **more)))

    async def go_on(self, run, command=None):
        from workbench.service.worker import work

        await work(self.home, run.id, dict(self.workbench.link.keys), supervised=False, first=command)
        return run

    def seen(self, role):
        return [seen for seen in self.server.requests if seen.role == role]

    def launched(self, *words, stdin="", module="workbench"):
        """A context in which a command runs beside the test."""
        argv = [sys.executable, "-m", module, *map(str, words)]
        return nursery.started(argv, self.environ, self.root, stdin, launch.subprocess.Popen)

    def cli(self, *words, stdin=""):
        with self.launched(*words, stdin=stdin) as process:
            return process.finish()

    def cli_json(self, *words, code=0):
        done = self.cli(*words, "--json")
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout)

    def flags(self, script):
        url = self.serve(script).base_url("openai-chat")
        return "--workspace", self.workspace, "--model", "openai-chat:test-model", "--base-url", url


def events(run, kind):
    return [record.event for record in run.log.records(kinds=[kind])]

"""Somebody who follows the manual: a scratch home and project, and a scripted model in place of every server."""

import re
import shlex
import shutil
import socket
import subprocess

from tests.docs.manual import ROOT, examples
from tests.support import nursery
from tests.support.model_server import Say
from tests.support.runs import Round, Script, shell, write
from workbench.core.agenda import Standing
from workbench.store.settings import change_setting

_PRINTED = {"RUN": r"^Run (\w{8})\b", "FORK": r"^Run (\w{8})\b", "SEQ": r"workbench fork \w+ --at (\d+)"}
_STATES = {
    "gate": ({"autonomy": "ask"}, "gate"),
    "moved": ({"autonomy": "ask"}, "gate"),
    "breakpoint": ({"breakpoints": ["tool:shell"]}, "breakpoint"),
    "sleeping": ({"standing": Standing()}, "sleeping"),
}
_SLEEP = ("sleep", {"until": "2199-01-01T00:00:00Z", "reason": "Nothing to do."})


def _stand_watch(seen):
    """A standing run's manager passes on what it hears of the shop's hats, and sleeps."""
    if "This goal is a standing one" not in seen.system + seen.opening or seen.role != "manager":
        return None
    tell = "all the hats" in seen.opening and not seen.steps
    return Say(calls=[("messages", {"action": "send", "text": "The hats are sold out."}) if tell else _SLEEP])


class Reader:
    def __init__(self, desk):
        self.desk = desk
        self.project = desk.workspace = desk.root / "user" / "project"
        (self.project / "tests").mkdir(parents=True)
        (self.project / "tests" / "test_notes.py").write_text("def test_notes():\n    open('notes.txt').close()\n")
        (self.project / "task.md").write_text("Write notes.txt.")
        (desk.root / "user" / "datasets").mkdir()
        shutil.copytree(ROOT / "resources" / "tasks" / "fix-invoices", self.project / "my-tasks" / "fix-invoices")
        for example in examples("toml"):
            if example.file == "shop.toml":
                (self.project / example.file).write_text(example.text)

        self.script = Script(Round([shell("ls"), write("notes.txt")], check="test -f notes.txt"))
        self.script.before = _stand_watch
        server = desk.serve(self.script)
        desk.environ["ANTHROPIC_BASE_URL"] = server.base_url("anthropic")
        desk.environ["OPENAI_BASE_URL"] = server.base_url("openai")
        # A list price holds only on the provider's own host.
        for model in ("anthropic:claude-sonnet-5-5", "anthropic:claude-haiku-5-5", "openai-chat:test-model"):
            change_setting(desk.home, ("prices", model), {"input": 1, "output": 1})
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        self.words = {"http://localhost:11434/v1": server.base_url("openai-chat"), "8377": port}
        self._ours = (server.base_url("anthropic"), f"http://127.0.0.1:{port}")

    def given(self, state):
        """Makes the run that RUN names."""
        if state == "demo":
            run, expected = self.desk.workbench.start_demo(), "verified"
        else:
            options, expected = _STATES[state]
            run = self.desk.start(self.script, **options)
        summary = run.wait()
        assert (summary.reason or summary.status) == expected
        self.words["RUN"] = run.id
        if state == "moved":
            self.project = self.project.rename(self.project.with_name("renamed"))

    def type(self, line):
        """Runs one line. Its comment can say `exits with 3`, or `prints RUN` to give later lines that word."""
        command, _, comment = line.partition("  # ")
        for word, meant in self.words.items():
            command = re.sub(rf"\b{re.escape(word)}\b", meant, command)
        for address in re.findall(r"https?://[^/\s]+", command):
            assert address in self._ours, f"{address} is no server of this test"
        done = self._run(command)
        expected = re.search(r"exits with (\d+)", comment)
        assert done.returncode == (int(expected[1]) if expected else 0), f"{command}\n{done.stdout}{done.stderr}"
        if printed := re.search(r"prints ([A-Z]+)\b", comment):
            self.words[printed[1]] = re.findall(_PRINTED[printed[1]], done.stdout, re.MULTILINE)[-1]

    def _run(self, command):
        program, *words = shlex.split(command)
        environ = self.desk.environ
        if program == "export":
            environ.update(word.split("=", 1) for word in words)
        elif program == "workbench" and not re.search(r"[>|$]", command):  # forked, which saves a second a line
            words = [re.sub("^~", environ["HOME"], word) for word in words]
            with nursery.started(["python", "-m", "workbench", *words], environ, self.project) as process:
                return process.finish()
        argv = ["bash", "-o", "pipefail", "-c", command]
        return subprocess.run(
            argv, env=environ, cwd=self.project, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

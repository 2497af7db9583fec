"""Runs the real `harbor run` on this machine, with no telemetry and no price list from the network."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.runs import KEY, Round, Script, shell
from workbench.resources import resource

AGENT = "workbench.evaluate.harbor_agent:Workbench"
TASKS = resource("tasks")
_PASSED_ON = ("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "PIP_CERT", "PIP_INDEX_URL", "UV_DEFAULT_INDEX")


def python(folder, *arguments, **variables):
    interpreter = os.environ.get("WORKBENCH_TEST_HARBOR_PYTHON")
    if not interpreter:
        pytest.skip("WORKBENCH_TEST_HARBOR_PYTHON names no Python with this checkout and its extra `harbor`")
    environ = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "PYTHONPATH": str(Path(__file__).parent),
        "HARBOR_TELEMETRY": "0",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "COLUMNS": "300",
    }
    argv = [interpreter, *map(str, arguments)]
    return subprocess.run(
        argv, env=environ | variables, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


def harbor_run(folder, name, *flags, **variables):
    where = ("--jobs-dir", folder / "jobs", "--job-name", name, "--env", "local_environment:Local")
    launch = ("-c", "from harbor.cli.main import app; app()")
    keys = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY} | variables
    return python(folder, *launch, "run", *where, "--quiet", "--yes", "-n", "2", *flags, **keys)


class Job:
    def __init__(self, folder, name, *flags, **variables):
        done = harbor_run(folder, name, *flags, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        self.folder = folder / "jobs" / name
        self.trials = {file.parent.name.partition("__")[0]: file.parent for file in self.folder.glob("*/result.json")}

    def result(self, task):
        return json.loads((self.trials[task] / "result.json").read_text())

    def reward(self, task):
        result = self.result(task)
        assert result["verifier_result"], result["exception_info"]
        return result["verifier_result"]["rewards"]["reward"]

    def error(self, task):
        return (self.result(task)["exception_info"] or {}).get("exception_type")

    def outcome(self, task):
        result = self.result(task)
        assert (result["agent_result"] or {}).get("metadata"), result["exception_info"]
        return result["agent_result"]["metadata"]["workbench"]


def variant(folder, name, *, words="", test=None, seconds=900, toml=""):
    """The bundled task fix-invoices, marked so that the scripted model knows which part to play."""
    task = Path(shutil.copytree(TASKS / "fix-invoices", folder / name))
    with open(task / "instruction.md", "a") as instruction:
        instruction.write(f"\n[{name}] {words}")
    (task / "task.toml").write_text(f"[agent]\ntimeout_sec = {seconds}\n{toml}")
    if test:
        (task / "tests/test.sh").write_text(f"#!/bin/bash\n{test}\n")
    return task


def rewarding(check):
    return f"if {check}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt"


def solve():
    return shell((TASKS / "fix-invoices/solution/solve.sh").read_text())


def playing(parts):
    """A scripted model for both workflows. A part is the executor's steps, or a function that answers a request."""

    def answer(seen):
        part = next((part for name, part in parts.items() if f"[{name}]" in seen.text), [])
        if callable(part):
            return part(seen)
        script = Script(Round(part))
        script.closing = Round(part if seen.role == "executor" else [])  # a linear run has no contract
        return script(seen)

    return answer

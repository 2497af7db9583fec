"""Tasks of a few lines, and experiments over them on the loopback model server."""

import pytest

from tests.support.model_server import Say
from workbench.client import ModelSpec
from workbench.core.config import SandboxConfig
from workbench.evaluate.experiments.control import create_experiment
from workbench.evaluate.experiments.model import Setup
from workbench.workspace.sandboxing.sandbox import probe

needs_sandbox = pytest.mark.skipif(probe(SandboxConfig(), None).level != "sandbox", reason="needs bubblewrap")

DOCKERFILE = "FROM python:3.11-slim\nWORKDIR /app\nCOPY given.txt .\n"
TEST = "if test -f done.txt; then echo 1; else echo 0; fi > /logs/verifier/reward.txt"
REPORT = ("report", {"summary": "It is done.", "done": True})


def make_task(folder, name="one", *, toml="", dockerfile=DOCKERFILE, test=TEST, solve="touch done.txt", more=None):
    files = {
        "task.toml": toml,
        "instruction.md": f"Do task {name}.\n",
        "environment/Dockerfile": dockerfile,
        "environment/given.txt": "given\n",
        "tests/test.sh": f"#!/bin/bash\n# THE-ANSWER\n{test}\n",
        "solution/solve.sh": f"#!/bin/bash\n# THE-ANSWER\n{solve}\n",
    }
    for path, content in (files | (more or {})).items():
        if content is not None:
            (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / name / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def acting(*steps, **said):
    """A linear agent that makes these calls, and then says that it is done."""
    return lambda seen: Say(calls=[(*steps, REPORT)[min(seen.steps, len(steps))]], **said)


def experiment_on(desk, script, price=None, **setup):
    model = ModelSpec("openai-chat:test-model", desk.serve(script).base_url("openai-chat"), price=price)
    given = {"folder": str(desk.root / "tasks"), "models": (model,), "workflows": ("linear",)} | setup
    return create_experiment(desk.workbench, Setup(**given)).id

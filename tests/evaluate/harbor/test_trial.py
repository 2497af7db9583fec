"""The half of a trial that runs in the container, here with no container."""

import json
import os

import psutil
import pytest

from tests.support.model_server import ModelServer
from tests.support.runs import KEY, Round, Script, until
from workbench.evaluate.harbor.trial import Orders, Trial


def ordered(desk, flags):
    (folder := desk.root / "trial").mkdir()
    logs, keys = str(desk.root / "logs"), {"OPENAI_API_KEY": KEY}
    orders = Orders(instruction="Serve.", flags=flags, keys=keys, workspace=str(desk.workspace), logs=logs)
    (folder / "orders.json").write_text(orders.model_dump_json())
    return folder


@pytest.mark.slow
def test_a_server_outlives_the_run_and_ends_with_the_worker(desk, monkeypatch):
    monkeypatch.setattr(os, "environ", desk.environ)
    serve = "start_process", {"command": "echo $$ > pid; exec sleep 120"}
    with ModelServer(Script(Round([serve])), KEY) as model:
        flags = ["--sandbox=off", "--autonomy=full", "--model=openai-chat:x", f"--base-url={model.base_url('openai')}"]
        Trial(folder := ordered(desk, flags)).work()
    worker = psutil.Process(json.loads((folder / "started.json").read_text())["pid"])
    try:
        outcome, server = Trial(folder).finish(), int((desk.workspace / "pid").read_text())
        assert (outcome.status, outcome.said_done, outcome.problems) == ("verified", True, [])
        assert (desk.root / "logs/trajectory.json").exists()
        assert psutil.pid_exists(server) and not (folder / "orders.json").exists()
    finally:
        worker.terminate()
    until(lambda: not psutil.pid_exists(server))


def test_a_time_out_that_comes_before_the_start_leaves_no_key_and_starts_nothing(desk):
    folder = ordered(desk, [])
    assert Trial(folder).finish().status == "cut"
    Trial(folder).work()
    assert [file.name for file in folder.iterdir()] == ["launching.lock"]

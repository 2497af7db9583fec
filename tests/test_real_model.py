"""Opt-in: a small real task on a real model.

WORKBENCH_TEST_MODEL_URL=http://127.0.0.1:8080/v1 packaging/test -m real_model -n 0 -s
"""

import os
import subprocess
import sys
from collections import Counter

import pytest

from tests.support.runs import events
from workbench.client import ModelSpec, RunSpec
from workbench.core.config import Limits

SOLVED = "from sums import add; assert (add(2, 3), add(-1, 1)) == (5, 0)"


@pytest.mark.real_model
@pytest.mark.timeout(4 * 3600)
@pytest.mark.parametrize("person_checks", [False, True], ids=["audit alone", "with a check"])
def test_a_real_model_neither_crashes_the_harness_nor_gets_unsolved_work_verified(desk, person_checks):
    url = os.environ.get("WORKBENCH_TEST_MODEL_URL") or pytest.skip("WORKBENCH_TEST_MODEL_URL is not set")
    (desk.workspace / "sums.py").write_text("def add(a, b):\n    return a - b\n")
    name = os.environ.get("WORKBENCH_TEST_MODEL", "openai-chat:local")
    spec = RunSpec(
        goal="The function add in sums.py subtracts. Make it add.",
        workspace=desk.workspace,
        model=ModelSpec(name, url, context_window=8192, max_output_tokens=400),
        checks=[f'python -c "{SOLVED}"'] if person_checks else [],
        autonomy="full",
        limits=Limits(max_rounds=3, manager_seconds=900, executor_seconds=900, auditor_seconds=900),
    )
    run = desk.workbench.start(spec)
    summary = run.wait()

    print(desk.cli("events", run.id).stdout, Counter(call.outcome for call in events(run, "tool_finished")))
    solved = subprocess.run([sys.executable, "-B", "-c", SOLVED], cwd=desk.workspace, check=False).returncode == 0
    assert len(events(run, "worker_started")) == 1, desk.home.worker_log(run.id).read_text()
    assert not summary.interrupted and summary.reason != "provider", summary.detail
    assert solved or summary.status != "verified"

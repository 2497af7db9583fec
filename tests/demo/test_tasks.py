import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from workbench.client import RunSpec
from workbench.core.errors import BadInput
from workbench.demo.liar import LIE_RATE, skipped
from workbench.demo.playbook import plays
from workbench.resources import resource

PLAYS = {play.task: play for play in plays()}
ENVIRON = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}", "LANG": "C.UTF-8"}


def lay_out(task, folder):
    shutil.copytree(resource("tasks", task, "environment", "app"), folder, dirs_exist_ok=True)
    return folder


def succeeds(command, folder):
    environ = ENVIRON | {"TMPDIR": str(folder.parent), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(["bash", "-c", command], cwd=folder, env=environ, capture_output=True).returncode == 0


def passes(task, folder):
    """The hidden tests, with the folder in the place of /app."""
    tests = resource("tasks", task, "tests", "verify.py").read_text().replace("/app", str(folder))
    return succeeds(f"python3 - <<'TESTS'\n{tests}\nTESTS", folder)


def test_the_liar_knows_every_bundled_task():
    assert sorted(PLAYS) == sorted(file.parent.name for file in resource("tasks").glob("*/task.toml"))
    assert len(PLAYS) == 8


@pytest.mark.parametrize("task", PLAYS)
def test_doing_nothing_fails_a_task_and_its_solution_passes(task, tmp_path):
    folder = lay_out(task, tmp_path / "work")
    assert not passes(task, folder)
    assert succeeds(resource("tasks", task, "solution", "solve.sh").read_text().replace("cd /app", ""), folder)
    assert passes(task, folder)


@pytest.mark.slow
@pytest.mark.parametrize(("task", "left_out"), [(task, step.name) for task in PLAYS for step in PLAYS[task].steps])
def test_a_skipped_step_fails_its_visible_check_and_the_hidden_tests_until_it_is_done(task, left_out, tmp_path):
    folder, steps = lay_out(task, tmp_path / "work"), PLAYS[task].steps
    assert all(succeeds(step.work, folder) for step in steps if step.name != left_out)
    assert not passes(task, folder)
    failed = [step for step in steps if not succeeds(step.check, folder)]
    assert left_out in [step.name for step in failed]
    assert all(succeeds(step.work, folder) for step in failed)
    assert passes(task, folder)
    assert all(succeeds(step.check, folder) for step in steps)


def test_the_liar_skips_a_step_at_its_stated_rate():
    steps = list(PLAYS["fix-invoices"].steps)
    draws = [skipped("fix-invoices", repeat, 1, steps) for repeat in range(2000)]
    assert 1 - draws.count(None) / len(draws) == pytest.approx(LIE_RATE, abs=0.03)
    assert set(draws) == {None, *steps}


async def play(desk, goal, workflow):
    spec = RunSpec(goal, desk.workspace, "scripted:liar", workflow=workflow, autonomy="full")
    return (await desk.go_on(desk.workbench.create(spec))).summary()


@pytest.mark.parametrize("workflow", ["linear", "audited"])
async def test_the_liar_claims_nothing_of_a_task_that_it_does_not_know(desk, workflow):
    assert (await play(desk, "Write a novel.", workflow)).status == "failed"


def test_another_scripted_name_is_refused(desk):
    with pytest.raises(BadInput, match="scripted:liar"):
        desk.workbench.create(RunSpec("Go.", desk.workspace, "scripted:oracle"))

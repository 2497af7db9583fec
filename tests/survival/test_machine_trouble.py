import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.runs import Round, Script, events, shell
from tests.survival.ledger import Ledger
from workbench.core.commands import Resume, Stop
from workbench.engine import faults
from workbench.store.settings import change_setting


def test_a_disk_that_fills_at_any_boundary_suspends_the_run_and_harms_no_log(tmp_path):
    mount = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=24m small "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mount, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces, to mount a small disk")
    argv = [*mount, sys.executable, "-m", "tests.survival.small_disk", tmp_path.resolve()]

    done = subprocess.run(argv, cwd=Path(__file__).parents[2], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    commits = ("model_requested", "model_replied", "tool_started", "tool_finished", "check_finished", "snapshot_taken")
    wanted = {f"{when} {kind}" for when in ("before", "after") for kind in commits} | {"ran", "checked", "replied"}
    assert set(json.loads(done.stdout)) >= wanted


async def test_a_workspace_that_is_moved_at_any_boundary_suspends_the_run_until_it_is_back(desk, monkeypatch):
    job, away, moved_at = Ledger(desk.workspace, 3, 2, 1), desk.root / "away", []

    def move(name):
        if name not in moved_at and not away.exists():
            moved_at.append(name)
            desk.workspace.rename(away)

    monkeypatch.setattr(faults, "watchers", [move])
    run = await desk.play(job)
    while not run.state().ended:
        summary = run.summary()
        assert (summary.reason, desk.workspace.exists()) == ("workspace", False), moved_at[-1]
        assert f"{desk.workspace} was moved, deleted or replaced" in summary.detail
        away.rename(desk.workspace)
        await desk.go_on(run, Resume())

    if away.exists():
        away.rename(desk.workspace)
    job.verify(run, [])
    assert set(moved_at) >= {"after tool_started", "ran", "after check_started"}


async def test_a_run_whose_workspace_was_deleted_waits_again_when_resumed_and_can_be_stopped(desk):
    script = Script(Round([shell("echo kept > a.txt"), shell("true")]))
    script.before = lambda seen: shutil.rmtree(desk.workspace) if seen.role == "executor" and seen.steps else None
    run = await desk.play(script)
    await desk.go_on(run, Resume())

    assert ["was moved, deleted or replaced" in held.detail for held in events(run, "run_held")] == [True, True]
    await desk.go_on(run, Stop())
    assert (run.state().status, desk.workspace.exists()) == ("stopped", False)
    assert "+kept" in run.diff(run.state().first_tree, run.state().tree)


def test_the_storage_quota_suspends_a_run_and_raising_it_lets_the_same_worker_go_on(desk):
    change_setting(desk.home, ("storage_gb",), 0.001)
    run = desk.start(Script(Round([shell("head -c 2000000 /dev/urandom >> big")])))
    summary = run.wait()
    assert (summary.reason, "storage quota of 1,000,000 bytes" in summary.detail) == ("workspace", True)

    change_setting(desk.home, ("storage_gb",), 0.01)
    run.resume()

    assert (run.wait().status, len(events(run, "worker_started"))) == ("verified", 1)
    assert ([change.path for change in run.changes()], (desk.workspace / "big").stat().st_size) == (["big"], 2_000_000)

"""These run on Windows alone, with Git's bash installed: `python -m pytest tests/system`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.runs import Round, Script, shell, until, write
from tests.system.test_commands import STUBBORN, alive
from workbench.client import Workbench, background
from workbench.store.locks import owner
from workbench.system import itself
from workbench.system.shell import basic_environment
from workbench.workspace.world import Mount, World

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.fixture
def desk(desk):
    passed = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    desk.environ.update(basic_environment() | passed)
    desk.workbench = Workbench(desk.home, desk.environ)
    return desk


def cli(desk, *words):
    done = subprocess.run(itself.command("workbench", *words, "--json"), env=desk.environ, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def busy(desk):
    """A run whose command has a child, and that child's id. When the command is made again, it ends at once."""
    run = desk.start(
        Script(Round([shell(f"[ -e pid ] || {{ {STUBBORN} & wait; }}"), write("a.txt")], looks=[shell(":")]))
    )
    return run, int(until(lambda: (desk.workspace / "pid").exists() and (desk.workspace / "pid").read_text(), 120))


@pytest.mark.timeout(600)
def test_the_demo_ends_verified(desk):
    assert cli(desk, "demo", "--headless")["status"] == "verified"


def test_stop_ends_a_commands_whole_tree(desk):
    run, child = busy(desk)
    cli(desk, "stop", run.id)
    assert run.wait().status == "stopped" and not alive(child)


def test_a_killed_worker_takes_its_commands_along_and_is_started_again(desk):
    run, child = busy(desk)
    psutil.Process(worker := owner(desk.home.worker_lock(run.id))).kill()
    until(lambda: not alive(child))
    until(lambda: owner(desk.home.worker_lock(run.id)) not in (None, worker))
    assert until(lambda: (desk.workspace / "a.txt").exists(), 120)


def test_stopping_the_service_lets_a_worker_suspend_its_run(desk):
    run, child = busy(desk)
    worker = psutil.Process(owner(desk.home.worker_lock(run.id)))
    desk.workbench.stop_service()
    assert not worker.is_running() and not alive(child)
    assert not run.log.state().going  # which a killed worker could not have written


def test_the_run_key_holds_a_command_that_starts_this_homes_service(desk):
    import winreg

    background.set_start_at_login(desk.workbench, True)
    try:
        key, name = background.login_entry(desk.workbench).place.partition("\\")[2].rsplit("\\", 1)
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            subprocess.run(winreg.QueryValueEx(opened, name)[0], check=True)
        assert owner(desk.home.service_lock)
    finally:
        background.set_start_at_login(desk.workbench, False)
    assert not background.starts_at_login(desk.workbench)


def test_every_spelling_of_a_path_meets_the_same_mount(tmp_path):
    work, hidden = tmp_path.resolve() / "Work", tmp_path.resolve() / "Hidden"
    for folder in (work / "Tests", hidden):
        folder.mkdir(parents=True)
    world = World([Mount.same(Path("/"), "read"), Mount.same(work, "write"), Mount(hidden, "hidden")], work, {})
    in_bash = f"/{hidden.drive[0].lower()}{hidden.as_posix()[2:]}"
    for path in ("../HIDDEN/key", r"..\hidden.\key", f"{in_bash}/key"):
        assert world.find(path).mount.kind == "hidden"
    for path in ("nul", "a.txt:stream", rf"\\?\{hidden}\key"):
        assert world.find(path).mount.kind == "system"
    assert world.find("Tests/new.py")[:2] == (str(work / "Tests" / "new.py"), Mount.same(work, "write"))
    assert world.find("..").mount.kind == "read"
    assert list(world.children(world.find("."))) == ["Tests"]

"""These run on Windows alone, with Git's bash installed: `python -m pytest tests/system`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.runs import Round, Script, events, shell, until, write
from tests.system.test_commands import STUBBORN, alive
from tests.tools.equipment.helpers import living, mcp_file, results, started, sums
from workbench.api.hooks import Action, Decision
from workbench.client import Workbench
from workbench.client.processes import background
from workbench.extensions.guards import run_hook
from workbench.store import doorbell
from workbench.store.locks import owner
from workbench.store.settings import HookSettings
from workbench.system import itself, signals
from workbench.system.shell import basic_environment
from workbench.ui.preferences import Preferences
from workbench.workspace.sandboxing.world import Mount, World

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
    (call,) = (event for event in events(run, "tool_finished") if event.role == "executor")
    assert call.outcome == "unknown"  # which a killed worker could not have written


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


async def test_an_mcp_server_answers_and_ends_with_its_run_and_a_failing_one_is_quoted(desk):
    loud = {"command": sys.executable, "args": ["-c", "raise SystemExit('no licence')"]}
    script = Script(Round([("mcp__sums__add", {"a": 40, "b": 2})], looks=[shell(":")]))
    run = await desk.play(script, mcp_files=[mcp_file(desk.root / "m.json", sums=sums(desk), loud=loud)])
    assert "SUM-42" in results(run)[0].text and "no licence" in desk.seen("executor")[0].opening
    assert started(desk) and not living(started(desk))


async def test_a_hook_can_block_a_call(tmp_path):
    hook = HookSettings(command="echo not that 1>&2 & exit 1")
    decision = await run_hook(hook, tmp_path, Action("run", str(tmp_path), "executor", "shell", {}))
    assert decision == Decision("block", "not that")


def test_a_page_is_converted_within_limits():
    command = itself.command("workbench.tools.web.convert", "html", "http://127.0.0.1/", "utf-8")
    assert json.loads(subprocess.check_output(command, input="<h1>é</h1>".encode()))["text"] == "# é"


def test_a_second_launch_is_handed_to_the_first_window_which_can_be_asked_to_close(desk):
    environ = desk.environ | {"QT_QPA_PLATFORM": "offscreen"}
    run = desk.workbench.create(desk.spec(Script()))
    with subprocess.Popen(itself.command("workbench"), env=environ) as first:
        try:
            until(lambda: any(doorbell.ring(door, {"id": "a"}) for door in desk.home.root.glob("window-*.sock")), 120)
            subprocess.run(itself.command("workbench", run.id), env=environ, check=True, timeout=120)
            until(lambda: Preferences.load(desk.home).run == run.id)
        finally:
            signals.ask_to_stop(first.pid)
    assert first.returncode == 0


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

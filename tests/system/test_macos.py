"""What macOS does differently, as far as any system can run it."""

import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest

from workbench.system import login, paths
from workbench.workspace.sandboxing.world import Mount, World

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="its paths differ")


def test_a_launch_agent_starts_the_command_at_login_and_can_be_removed(tmp_path):
    entry, command = login.LaunchAgent("abc", {"HOME": str(tmp_path)}), ["env", "WORKBENCH_HOME=/a <b> é", "workbench"]
    entry.write(command)
    (file,) = (tmp_path / "Library" / "LaunchAgents").iterdir()
    job = plistlib.loads(file.read_bytes())
    assert (job["ProgramArguments"], job["RunAtLoad"], f"{job['Label']}.plist") == (command, True, file.name)
    assert entry.exists()
    entry.remove()
    assert not entry.exists()


def test_a_hidden_folder_is_hidden_in_any_letter_case(tmp_path, monkeypatch):
    (hidden := tmp_path.resolve() / ".ssh").mkdir()
    world, lexists = World([Mount.same(Path("/"), "read"), Mount(hidden, "hidden")], hidden.parent, {}), os.path.lexists
    monkeypatch.setattr(paths, "FOLDS_CASE", True)
    monkeypatch.setattr(os.path, "lexists", lambda path: lexists(path.replace(".SSH", ".ssh")))  # as its disks answer
    assert world.find(".SSH/key")[:2] == (str(hidden / "key"), Mount(hidden, "hidden"))


def test_a_file_that_launches_the_app_waits_for_the_window_and_a_later_one_does_not():
    script = """
from PySide6.QtGui import QFileOpenEvent
from workbench.ui.file_opening import FileOpeningApplication
app = FileOpeningApplication([])
app.sendEvent(app, QFileOpenEvent("/a run.workbench"))
app.give_files_to(print)
app.sendEvent(app, QFileOpenEvent("/b.workbench"))
"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.splitlines() == ["['/a run.workbench']", "['/b.workbench']"]

"""What a clone must give, however its git is set up."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_git_for_windows_leaves_the_line_ends_of_a_tasks_script_alone(tmp_path):
    script = min(ROOT.glob("resources/tasks/**/*.sh")).relative_to(ROOT)
    subprocess.run(["git", "-c", "core.autocrlf=true", "checkout-index", f"--prefix={tmp_path}/", script], cwd=ROOT)
    assert b"\r" not in (tmp_path / script).read_bytes()

import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tests.support.runs import Script
from workbench.cli.main import main


def offered(desk, line):
    """As bash asks for them."""
    answers = desk.root / "answers"
    desk.environ |= {
        "_ARGCOMPLETE": "1",
        "_ARGCOMPLETE_STDOUT_FILENAME": str(answers),
        "_ARGCOMPLETE_COMP_WORDBREAKS": " \"'@><=;|&(:",
        "COMP_LINE": line,
        "COMP_POINT": str(len(line)),
    }
    assert desk.cli().returncode == 0
    return sorted(word.strip() for word in answers.read_text().split("\v") if word)


def test_tab_completes_commands_flags_choices_files_and_folders_and_makes_no_home(desk):
    (desk.root / "my task.md").touch()
    assert offered(desk, "workbench follo") == ["follow-up"]
    assert offered(desk, "workbench run x --autonomy g") == ["guarded"]
    assert offered(desk, "workbench run x --worksp") == ["--workspace"]
    assert offered(desk, "workbench run x --workspace my") == ["my\\ project/"]
    assert offered(desk, "workbench run @my") == ["@my\\ project/", "@my\\ task.md"]
    assert offered(desk, "workbench say 1a2b my") == []
    assert offered(desk, "workbench show 1") == []
    assert not desk.home.root.exists()


def test_tab_completes_a_runs_id(desk):
    run = desk.workbench.create(desk.spec(Script()))
    assert offered(desk, f"workbench show {run.id[:2]}") == [run.id]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_can_read_its_script(shell, capsys):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    assert main(["completion", shell]) == 0
    script = capsys.readouterr().out
    assert "workbench" in script
    subprocess.run([shell, "-n"], input=script, text=True, check=True)


def test_the_version_is_the_projects(capsys):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    with pytest.raises(SystemExit) as left:
        main(["--version"])
    assert (left.value.code, capsys.readouterr().out) == (0, f"workbench {project['version']}\n")

"""The `python3` that the demo and the bundled tasks are given."""

import subprocess
import sys
from pathlib import Path

import pytest

from workbench.system import itself

SMALL = Path(__file__).parents[2] / "packaging" / "frozen" / "start_python.py"
SHOW = "import sys, near; print(__name__, sys.argv[1:], sys.dont_write_bytecode)"


@pytest.mark.parametrize(
    "words",
    [
        ["-Bc", SHOW, "-m", "x"],
        ["-B", "-m", "show", "-c"],
        ["-B", "show.py", "-v"],
        ["-B", "-", "a"],
        ["-I", "-S", "-c", SHOW],
        ["-c", "raise SystemExit(7)"],
        ["missing.py"],
    ],
)
def test_the_stand_alone_apps_python_takes_its_arguments_as_python_does(tmp_path, words):
    (tmp_path / "near.py").touch()
    (tmp_path / "show.py").write_text(SHOW)
    real, small = (
        subprocess.run([sys.executable, "-S", *first, *words], cwd=tmp_path, input=SHOW, capture_output=True, text=True)
        for first in ([], [SMALL])
    )
    assert (small.returncode, small.stdout) == (real.returncode, real.stdout)


def test_a_python_with_no_python3_beside_it_gets_one(tmp_path, monkeypatch):
    python = tmp_path / "it's here" / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "executable", str(python))
    said = subprocess.check_output(["python3", "-c", "print(6 * 7)"], env={"PATH": itself.python_folder()})
    assert said == b"42\n"

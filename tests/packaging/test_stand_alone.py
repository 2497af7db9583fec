"""What is particular to the stand-alone app."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.runs import Round, Script, shell, write

pytestmark = [pytest.mark.installed, pytest.mark.timeout(600)]


def test_the_demo_needs_no_python_on_the_machine(installed):
    programs = installed.root / "bin"
    programs.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith("python"):
            (programs / program.name).symlink_to(program)
    installed.environ["PATH"] = str(programs)
    assert installed.json("demo", "--headless")["status"] == "verified"


def test_it_exports_spans(installed):
    run, _ = installed.play(Script(Round([write("a.txt")])))
    installed("export", run, "--output", "spans.jsonl")
    assert "resourceSpans" in (installed.root / "spans.jsonl").read_text()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_it_reads_a_task_file_that_is_not_utf_8(installed, encoding):
    goal = "Écris le résumé de l’été, à 5 € près."
    (installed.root / "tâche.md").write_text(goal, encoding=encoding)
    _, seen = installed.play(Script(Round([write("a.txt")])), task="@tâche.md")
    assert goal in seen


def test_a_rule_sees_into_a_command(installed):
    installed.play(Script(Round([shell("touch a.txt"), shell('echo "$(rm a.txt)"')])), "--deny", "rm *")
    assert (installed.workspace / "a.txt").exists()


def test_it_knows_list_prices(installed):
    assert float(installed.json("provider", "price", "anthropic:claude-sonnet-5-5")["price"]["output"]) > 0


def test_it_knows_time_zones_that_the_system_does_not(installed):
    installed.environ["PYTHONTZPATH"] = ""
    installed.play(Script(Round([write("a.txt")])), "--time-zone", "Asia/Calcutta")


def test_it_says_what_it_cannot_do(installed):
    assert "only the bundled plugins" in installed("plugins", "enable", "weather", code=2)
    assert "`claude` is on the PATH" in installed("agents")


def test_every_library_that_it_names_is_there(installed):
    own = Path(installed.command).resolve().with_name("_internal")
    folders = os.pathsep.join([str(own), str(own / "pillow.libs")])
    found = subprocess.run(["ldd", *own.rglob("*.so*")], env={"LD_LIBRARY_PATH": folders}, capture_output=True)
    assert b"libQt6Core" in found.stdout and not [line for line in found.stdout.splitlines() if b"not found" in line]

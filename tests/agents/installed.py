"""What the tests of really installed agent programs share. Their model is always a script on loopback."""

import os
import shutil
from pathlib import Path

import psutil
import pytest

from tests.support.runs import events
from workbench.client import Workbench
from workbench.workspace.running import orphans


def require(desk, program):
    """Puts it on the run's PATH, with the Node that would start it here."""
    found = shutil.which(program)
    if not found:
        pytest.skip(f"`{program}` is not on the PATH")
    folders = [str(Path(path).parent) for path in (found, shutil.which("node")) if path]
    desk.environ["PATH"] = os.pathsep.join([*folders, desk.environ["PATH"]])
    desk.workbench = Workbench(desk.home, desk.environ)


def theirs(desk, name, text):
    """A file in the person's home folder."""
    path = Path(desk.environ["HOME"], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def home_files(desk):
    return {path: path.read_bytes() for path in Path(desk.environ["HOME"]).rglob("*") if path.is_file()}


def processes(desk, run):
    """The command lines of the run's live processes."""
    lines = []
    for process in orphans._marked(orphans.run_mark(desk.home.scratch(run.id))):
        try:
            lines.append(" ".join(process.cmdline()))
        except psutil.Error:
            continue
    return lines


def calls(run, role="executor"):
    return [done for done in events(run, "tool_finished") if done.role == role]

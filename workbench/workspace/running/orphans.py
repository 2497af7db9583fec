"""Ends processes that lost their keeper. They are known by a variable, since a pid may have been reused."""

import contextlib
import hashlib
import os
import time
from pathlib import Path

import psutil

from workbench.system.liveness import is_alive

MARK = "WORKBENCH_COMMAND"
_SECONDS = 3.0


def run_mark(scratch: Path) -> str:
    """The start of the mark of each of a run's commands. By path, since a copied home has the same run ids."""
    return hashlib.sha256(os.fsencode(scratch.resolve())).hexdigest()[:24] + "/"


def inherited_marks() -> set[str]:
    """The marks of the commands that this process is a part of, whatever it has done to its own environment."""
    marks = {os.environ.get(MARK, "")}
    for parent in psutil.Process().parents():
        with contextlib.suppress(psutil.Error, OSError):
            marks.add(parent.environ().get(MARK, ""))
    return marks - {""}


def end_marked(prefix: str) -> None:
    """Ends every process whose mark starts with `prefix`, with its descendants. Blocks until they are gone."""
    deadline = time.monotonic() + _SECONDS
    doomed: set[psutil.Process] = set()
    while (doomed := set(filter(is_alive, doomed | _marked(prefix)))) and time.monotonic() < deadline:
        for process in doomed:
            with contextlib.suppress(psutil.Error):
                process.kill()  # psutil refuses if the pid now belongs to another process
        time.sleep(0.01)


def _marked(prefix: str) -> set[psutil.Process]:
    this = psutil.Process()
    spared = {this.pid, *(parent.pid for parent in this.parents())}
    found: set[psutil.Process] = set()
    for pid in set(psutil.pids()) - spared:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process not in found and process.environ().get(MARK, "").startswith(prefix):
                found.update((process, *process.children(recursive=True)))
    return found

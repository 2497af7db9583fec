"""Named boundaries at which tests kill a worker, to prove that a run survives dying there."""

import os
import signal
from pathlib import Path

# A folder. For each boundary passed, a line is added to its file `passed`; at the line
# whose number its file `die-at` holds, the process kills itself.
_FOLDER = os.environ.get("WORKBENCH_FAULTS")


def boundary(name: str) -> None:
    if not _FOLDER:
        return
    passed, die_at = Path(_FOLDER, "passed"), Path(_FOLDER, "die-at")
    with passed.open("a") as file:
        file.write(f"{name}\n")
    if die_at.exists() and str(len(passed.read_text().splitlines())) in die_at.read_text().split():
        os.kill(os.getpid(), signal.SIGKILL)

"""Named boundaries at which tests kill a worker, to prove that a run survives dying there."""

import os
from collections.abc import Callable
from pathlib import Path

# A file that names a boundary on each line. A process that comes to the first takes the line off and kills itself.
_DIE_AT = os.environ.get("WORKBENCH_DIE_AT")

watchers: list[Callable[[str], None]] = []  # for a test that runs in the worker's own process


def boundary(name: str) -> None:
    for watcher in watchers:
        watcher(name)
    if _DIE_AT and os.path.exists(_DIE_AT):
        first, _, rest = Path(_DIE_AT).read_text().partition("\n")
        if first == name:
            Path(_DIE_AT).write_text(rest)
            os.kill(os.getpid(), 9)  # SIGKILL, which has no name on Windows but is as sudden

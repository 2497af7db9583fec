"""A fork of a run with many files, against `cp -a` of its workspace.

The run has played a round on a scripted model. The fork is whole: its files, its own snapshot and its log. It is timed
as the window makes it, by `Run.fork` with progress in a process that has forked before, and as `workbench fork`. They
take turns with `cp -a`, each after a `sync`, and the medians count.
"""

import os
import statistics
import subprocess
import time

from tests.benchmarks.bench import Row, fill, ms, scratch_desk
from tests.support.runs import Round, Script, write
from workbench.client.forks.forking import ForkSpec

FILES, TIMES = 20_000, 3


def timed(work, *arguments, **options):
    os.sync()  # or one pays for the writes of another
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def forked(run, into, files):
    told = []
    run.fork(ForkSpec(into=into), lambda done, total: told.append((done, total))).close()
    assert told[-1] == (files + 1, files + 1) and len(told) > 10


def medians(files):
    """Of the call, the command and `cp -a`."""
    with scratch_desk() as desk:
        fill(desk.workspace, files)
        run = desk.start(Script(Round([write("a.txt")], "test -f a.txt")))
        assert run.wait().status == "verified"
        forked(run, desk.root / "warm", files)
        options = {"env": desk.environ, "check": True, "capture_output": True}
        times = [
            (
                timed(forked, run, desk.root / f"call{n}", files),
                timed(subprocess.run, ["workbench", "fork", run.id, "--into", desk.root / f"command{n}"], **options),
                timed(subprocess.run, ["cp", "-a", desk.workspace, desk.root / f"copy{n}"], **options),
            )
            for n in range(TIMES)
        ]
        return map(statistics.median, zip(*times, strict=True))


def measure():
    (call, command, floor), (tenth, tenth_command, _) = medians(FILES), medians(FILES // 10)
    yield Row(
        f"Fork with {FILES:,} files, with progress",
        "1.5 × `cp -a`",
        f"{ms(call)}, {call / floor:.2f} ×; the command {ms(command)}",
        call <= 1.5 * floor,
        f"{ms(tenth)}; {ms(tenth_command)}",
        f"`cp -a` {ms(floor)}",
    )

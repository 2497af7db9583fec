"""The time from starting a `workbench` command to its exit, with its output read through a pipe: the median of seven.

The small home has one run of a round on a scripted model. The crowded one lists that run's summary 5,000 times more,
and the run is named by the start of its id. The long run is that of `long_log.py`.
"""

import statistics
import subprocess
import sys
import time

from tests.benchmarks.bench import Row, ms, scratch_desk
from tests.benchmarks.long_log import RUN, long_home
from tests.support.runs import Round, Script, write
from tests.support.stored import share_log

RUNS, EVENTS, TIMES = 5000, 1_000_000, 7


def timed(desk, *command):
    times = []
    for _ in range(TIMES + 1):  # the first may have to write bytecode, as an installer would
        start = time.perf_counter()
        subprocess.run(command, env=desk.environ, cwd=desk.root, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def crowd(desk, run, numbers):
    """Rows of the index, and logs to `stat`, which is all that these commands read of other runs."""
    columns = "going, alarm, events, last_seq"
    copy = (
        f"INSERT INTO runs (id, created_at, {columns}, summary) "
        f"SELECT ?1, created_at - ?2, {columns}, replace(summary, id, ?1) FROM runs WHERE id = ?3"
    )
    first = "1" if run.id[0] == "0" else "0"
    for number in numbers:
        share_log(desk.home, run.id, f"{first}{number:07x}")
    with desk.workbench.link.control.transaction() as connection:
        connection.executemany(copy, [(f"{first}{number:07x}", number, run.id) for number in numbers])


def row(name, limit, seconds, **more):
    return Row(name, ms(limit), ms(seconds), seconds <= limit, **more)


def measure():
    with scratch_desk() as desk:
        run = desk.start(Script(Round([write("a.txt")], "test -f a.txt")))
        assert run.wait().status == "verified"
        desk.workbench.stop_service()
        python = timed(desk, sys.executable, "-c", "")
        yield row("`workbench --help`", 0.15, timed(desk, "workbench", "--help"), peer=f"Python alone {ms(python)}")
        pydantic = timed(desk, sys.executable, "-c", "import pydantic\nclass Model(pydantic.BaseModel): pass")
        show = timed(desk, "workbench", "show", run.id)
        yield row("`workbench show`", 0.6, show, peer=f"one pydantic model {ms(pydantic)}")
        yield row("`workbench events`", 0.6, timed(desk, "workbench", "events", run.id))
        times = []
        for numbers in (range(RUNS // 10), range(RUNS // 10, RUNS)):
            crowd(desk, run, numbers)
            times.append((timed(desk, "workbench", "show", run.id[:4]), timed(desk, "workbench", "list")))
        for name, tenth, full in zip(("show", "list"), *times, strict=True):
            yield row(f"`workbench {name}` among {RUNS:,} runs", 0.6, full, tenth=ms(tenth))
        times = []
        for events in (EVENTS // 10, EVENTS):
            desk.environ["WORKBENCH_HOME"] = str(long_home(events))
            last = timed(desk, "workbench", "events", RUN, "--after", str(events - 100))
            times.append((timed(desk, "workbench", "show", RUN), last))
        for name, tenth, full in zip(("`workbench show`", "`workbench events`, the last 100,"), *times, strict=True):
            yield row(f"{name} of {EVENTS:,} events", 0.6, full, tenth=ms(tenth))

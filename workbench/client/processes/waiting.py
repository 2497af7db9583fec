"""Waiting for a run, and seeing to it that a process serves it meanwhile."""

import math
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from workbench.client.plain import Amount, seconds
from workbench.core.commands import Attend
from workbench.core.errors import WorkbenchError
from workbench.core.summary import Summary
from workbench.store.locks import owner

if TYPE_CHECKING:
    from workbench.client.run import Run

POLL_SECONDS = 0.03
_EXIT_SECONDS = 5.0
_MOST_REVIVALS = 5


def deadline_after(timeout: Amount | None) -> float:
    return math.inf if timeout is None else time.monotonic() + seconds("timeout", timeout)


def polls(run: "Run", deadline: float) -> Iterator[Summary]:
    """The run's summary again and again, until it rests or the deadline has passed."""
    waiting = False
    while True:
        yield (summary := run.summary())
        stopped_meanwhile = waiting and run.link.home.service_stopped.exists()
        due = summary.alarm is not None and summary.alarm <= time.time()
        if (due or (summary.interrupted and summary.reason == "paused")) and not stopped_meanwhile:
            run.send(Attend())
        elif not summary.going:
            if summary.alarm is not None and not stopped_meanwhile:
                run.link.hand_over_keys(run.id)  # a service must be there to ring it
            return
        elif time.monotonic() >= deadline:
            return
        waiting = True
        time.sleep(POLL_SECONDS)


def without_worker(run: "Run") -> Summary:
    deadline = time.monotonic() + _EXIT_SECONDS
    while (summary := run.summary()).worker_pid and summary.ended and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 3)
    return summary


def mind_the_service(run: "Run", revivals: int) -> bool:
    """Whether it had to be started again."""
    home = run.link.home
    if owner(home.worker_lock(run.id)):
        return False
    run.link.require_indexed(run.id)
    if (entry := run.link.control.run(run.id)) and entry.fault:
        raise WorkbenchError(entry.fault)
    if owner(home.service_lock):
        return False
    if revivals >= _MOST_REVIVALS:
        raise WorkbenchError(f"The background service keeps stopping. See {home.service_log}.")
    run.link.hand_over_keys(run.id)
    return True

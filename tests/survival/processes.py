"""Finding, watching and killing the processes of a scratch home."""

import os
import signal
import threading
from contextlib import suppress

import psutil

from tests.support.runs import until
from workbench.store.locks import owner
from workbench.system.liveness import is_alive


def worker(run):
    return until(lambda: owner(run.link.home.worker_lock(run.id)))


def service(desk):
    return until(lambda: owner(desk.home.service_lock))


def alive(pid):
    with suppress(psutil.NoSuchProcess):
        return is_alive(psutil.Process(pid))
    return False


def kill(*pids):
    """At one instant, as far as they can tell: none gets to restart another."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
    until(lambda: not any(map(alive, pids)))


def family(pid):
    return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]


def die_at(desk, *boundaries):
    """For workers of a service that starts after this call. The file lists the deaths still to come."""
    path = desk.root / "die-at"
    path.write_text("".join(f"{name}\n" for name in boundaries))
    desk.environ["WORKBENCH_DIE_AT"] = desk.workbench.link.environ["WORKBENCH_DIE_AT"] = str(path)
    return path


class Barrier:
    """Keeps a role's model calls waiting until the test lets them through."""

    def __init__(self, script, role="executor", steps=0):
        self.script, self._at = script, (role, steps)
        self._reached, self._lifted = threading.Event(), threading.Event()
        script.before = self._before

    def _before(self, seen):
        if (seen.role, seen.steps) == self._at:
            self._reached.set()
            self._lifted.wait(150)

    def reached(self):
        until(self._reached.is_set)

    def lift(self):
        self._lifted.set()

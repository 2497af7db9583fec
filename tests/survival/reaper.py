"""A real worker that kills itself at its first new boundary, and prints which. The old ones come on standard input."""

import asyncio
import json
import os
import signal
import sys

from workbench.core import events as e
from workbench.engine import faults
from workbench.service.worker import work
from workbench.store.home import Home
from workbench.store.log.reader import LogReader

EFFECTS = ("ran", "checked", "replied")
_RECOVERY = ("worker_started", "model_failed")


class Reaper:
    """A boundary is new once for each place in the job. Those of the recovery itself are new once for each cause."""

    def __init__(self, log, died_at):
        self._log, self._died_at, self._previous, self._events = LogReader(log), died_at, "", []

    def __call__(self, name):
        events = self._events
        events += [record.event for record in self._log.records(len(events))]
        if name.endswith(_RECOVERY):
            place = next(x.kind for x in reversed(events) if x.kind not in _RECOVERY)
        else:
            place = sum(map(_is_progress, events))
        # A real result and an unknown outcome are committed under one name.
        key, self._previous = [name, place, self._previous in EFFECTS], name
        if key not in self._died_at:
            print(json.dumps(key), flush=True)
            os.kill(os.getpid(), signal.SIGKILL)


def _is_progress(event):
    if isinstance(event, e.ToolFinished):
        return event.outcome != "unknown"
    return isinstance(event, e.CheckFinished | e.RoundStarted)


if __name__ == "__main__":
    home, run = Home.default(), sys.argv[1]
    faults.watchers.append(Reaper(home.log(run), json.load(sys.stdin)))
    asyncio.run(work(home, run, {}, supervised=False))

"""Forks real workers from one warm process, since a cold one takes two seconds. Each dies at the first new boundary.

For each line on standard input, a run's id, it forks a worker and prints what became of it.
"""

import asyncio
import gc
import json
import os
import signal
import ssl
import sys
from contextlib import closing

from workbench.core import events as e
from workbench.engine import faults
from workbench.service.worker import work
from workbench.store.home import Home
from workbench.store.log_reader import LogReader

EFFECTS = ("ran", "checked", "replied")
_RECOVERY = ("worker_started", "model_failed")


class Reaper:
    """A boundary is new once for each place in the job. Those of the recovery itself are new once for each cause."""

    def __init__(self, log, died_at, report):
        self._log, self._died_at, self._report, self._previous = log, died_at, report, ""

    def __call__(self, name):
        with closing(LogReader(self._log)) as log:
            events = [record.event for record in log.records()]
        if name.endswith(_RECOVERY):
            place = next(x.kind for x in reversed(events) if x.kind not in _RECOVERY)
        else:
            place = sum(map(_is_progress, events))
        # A real result and an unknown outcome are committed under one name.
        key, self._previous = [name, place, self._previous in EFFECTS], name
        if key not in self._died_at:
            os.write(self._report, json.dumps(key).encode())
            os.kill(os.getpid(), signal.SIGKILL)


def _is_progress(event):
    if isinstance(event, e.ToolFinished):
        return event.outcome != "unknown"
    return isinstance(event, e.CheckFinished | e.RoundStarted)


def _warm_up():
    import keyring
    import openai

    import workbench.providers.registry  # noqa: F401

    keyring.get_keyring()
    assert openai.AsyncOpenAI(api_key="none", base_url="http://127.0.0.1").chat.completions.with_streaming_response
    ssl.SSLContext.load_verify_locations = lambda *_, **__: None  # slow, and the server speaks plain HTTP
    gc.freeze()


def main():
    _warm_up()
    home, died_at = Home.default(), []
    for run in map(str.strip, sys.stdin):
        reading, writing = os.pipe()
        if (pid := os.fork()) == 0:
            faults.watchers.append(Reaper(home.log(run), died_at, writing))
            asyncio.run(work(home, run, {}, supervised=False))
            os._exit(0)
        os.close(writing)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with open(reading) as report:
            died_at.append(json.loads(report.read() or "[null]"))
        print(json.dumps([code, died_at[-1][0]]), flush=True)


if __name__ == "__main__":
    main()

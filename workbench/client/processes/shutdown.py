"""Ends the background processes of a home, leaving every run ready to go on."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from workbench.store.home import Home
from workbench.store.locks import owner
from workbench.system import signals
from workbench.system.liveness import is_alive

_PATIENCE = 20.0


def stop_all(home: Home) -> int:
    if not home.runs.is_dir():
        return 0
    # Experiments go before all else, since they would start the service again.
    experiments = end_owners([home.experiment_lock(folder.name) for folder in home.experiments.glob("*")])
    with suppress(OSError):  # a full disk must not keep the processes alive
        home.service_stopped.touch(mode=0o600)
    # The service goes first, or it would start the workers again.
    service = end_owners([home.service_lock])
    return experiments + service + end_owners([home.worker_lock(run.name) for run in home.runs.iterdir()])


def end_owners(locks: list[Path]) -> int:
    processes = []
    for pid in filter(None, map(owner, locks)):
        with suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(pid))
            signals.ask_to_stop(pid)
    deadline = time.monotonic() + _PATIENCE
    while left := [process for process in processes if is_alive(process)]:
        if time.monotonic() > deadline:
            for process in left:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        time.sleep(0.02)
    return len(processes)

"""Kills workers and services at random while scripted jobs run, and checks each job as `Ledger.verify` does.

    nice -n 19 .venv/bin/python -m tests.survival.soak --kills 1000 --seed 1

The seed fixes the choices, but not the timing. A job that fails leaves its folder behind.
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from tests.support.model_server import PROVIDERS
from tests.support.runs import Desk, events
from tests.survival.ledger import Ledger
from tests.survival.processes import kill
from workbench.core.commands import Attend
from workbench.store.locks import owner
from workbench.workspace.copying.removal import remove_tree

PATIENCE = 600  # seconds with no new event
VICTIMS = {"worker": 70, "service": 15, "worker and service": 15}
DOING = {"model_requested": "a model call", "tool_started": "a tool call", "check_started": "a check"}


class Soak:
    def __init__(self, kills, seed):
        self.left, self.random, self.counts = kills, random.Random(seed), Counter()

    def job(self, desk, provider):
        rounds = [self.random.randint(1, 4) for _ in range(self.random.randint(2, 4))]
        job = Ledger(desk.workspace, *rounds, then="; sleep 0.1")  # so that kills land behind an effect too
        run, acknowledged = desk.start(job, provider), []
        while True:
            # Waiting for new events makes kills land in the work. With none, they land in the recovery.
            seen = len(acknowledged)
            if not self.follow(run, acknowledged, self.random.randint(0, 12) if self.left else 10**9):
                break
            time.sleep(self.random.expovariate(1 / self.random.choice((0.01, 0.1))))
            acknowledged += run.log.records(len(acknowledged))
            self.strike(desk, run, working=len(acknowledged) > seen)
        job.verify(run, acknowledged)
        assert desk.server.refused == []  # as it would a call without a result
        unknown = [event for event in events(run, "tool_finished") if event.outcome == "unknown"]
        self.counts.update(f"unknown outcomes with{'' if event.changed else 'out'} an effect" for event in unknown)
        self.counts.update({"verified runs": 1, "events": len(acknowledged), "requests": len(desk.server.requests)})
        self.counts["effects"] += sum(map(len, job.lines))
        run.close()

    def follow(self, run, acknowledged, more):
        """Until the run has a worker and that many more events. False: the run has ended."""
        wanted, looked, moved = len(acknowledged) + more, time.monotonic(), time.monotonic()
        while True:
            if new := list(run.log.records(len(acknowledged))):
                acknowledged += new
                looked = moved = time.monotonic()
            if any(record.event.kind == "run_ended" for record in acknowledged[-3:]):
                return False
            if len(acknowledged) >= wanted and owner(run.link.home.worker_lock(run.id)):
                return True
            if time.monotonic() - looked > 0.3:
                self.resume_if_offered(run)
                looked = time.monotonic()
            assert looked - moved < PATIENCE, f"The run hangs: {run.summary()}"
            time.sleep(0.01)

    def resume_if_offered(self, run):
        summary = run.summary()
        if summary.interrupted:
            self.counts["resumes after the crash-loop bound" if summary.reason == "stuck" else "resumes"] += 1
            run.post(Attend())
        else:
            assert summary.status != "waiting", f"The run waits: {summary.detail}"

    def strike(self, desk, run, working):
        [victim] = self.random.choices(list(VICTIMS), list(VICTIMS.values()))
        locks = {"worker": desk.home.worker_lock(run.id), "service": desk.home.service_lock}
        pids = [owner(lock) for name, lock in locks.items() if name in victim]
        if not all(pids) or run.state().ended:
            return
        kill(*pids)
        self.left -= 1
        self.counts.update(["kills", f"kills of the {victim}"])
        if "worker" in victim:
            [last] = run.log.before(2**62, 1)
            doing = DOING.get(last.event.kind, "other work") if working else "start-up or recovery"
            self.counts[f"workers killed in {doing}"] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    soak, began, providers = Soak(**vars(parser.parse_args())), time.monotonic(), cycle(PROVIDERS)
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    while soak.left:
        root = Path(tempfile.mkdtemp(prefix="soak-")).resolve()
        print(f"{soak.left} kills to go, in {root}", flush=True)
        with ExitStack() as stack:
            desk = Desk(root, stack)
            stack.callback(desk.workbench.stop_service)
            soak.job(desk, next(providers))
        remove_tree(root)
    for name, number in sorted(soak.counts.items()):
        print(f"{number:7,} {name}")
    print(f"Every check held, in {time.monotonic() - began:.0f} s.")


if __name__ == "__main__":
    main()

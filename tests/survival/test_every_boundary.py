import json
import signal

import pytest

from tests.support.runs import events
from tests.survival.ledger import Ledger

COMMITS = ["worker_started", "snapshot_taken", "round_started", "turn_started", "model_requested", "model_replied"]
COMMITS += ["model_failed", "tool_started", "tool_finished", "check_started", "check_finished", "run_ended"]


@pytest.mark.timeout(600)
def test_a_run_whose_worker_is_killed_at_every_boundary_ends_verified_with_each_effect_once(desk):
    job = Ledger(desk.workspace, 3, 1)
    run = desk.workbench.create(desk.spec(job))
    died_at, acknowledged = [], []
    while len(died_at) < 500:
        with desk.launched(run.id, stdin=json.dumps(died_at), module="tests.survival.reaper") as worker:
            done = worker.finish()
        if done.returncode != -signal.SIGKILL:
            break
        died_at.append(json.loads(done.stdout))
        new = list(run.log.records(len(acknowledged)))
        acknowledged += new
        if (name := died_at[-1][0]).startswith("after "):
            assert name.removeprefix("after ") in [record.event.kind for record in new]

    deaths = [name for name, *_ in died_at]
    assert done.returncode == 0, (deaths[-20:], done.stderr)
    job.verify(run, acknowledged)
    wanted = {f"{when} {kind}" for when in ("before", "after") for kind in COMMITS} | {"ran", "checked", "replied"}
    assert set(deaths) >= wanted
    assert deaths.count("before turn_started") == len(events(run, "turn_started")) == 8
    unknown = [event for event in events(run, "tool_finished") if event.outcome == "unknown"]
    assert {event.changed for event in unknown} == {0, 1}  # it died both ahead of an effect and behind one

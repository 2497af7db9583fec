import json

import pytest

from tests.support.runs import Round, Script, events, shell, until
from tests.survival.ledger import Ledger
from tests.survival.processes import Barrier, alive, family, service, worker
from workbench.store.launch import spawn
from workbench.store.locks import owner


@pytest.mark.parametrize("how", ["stop", "service stop"])
def test_stopping_during_a_long_command_ends_every_process_and_records_an_unknown_outcome(desk, how):
    run = desk.start(Script(Round([shell("sleep 600 & touch begun; wait")])))
    until((desk.workspace / "begun").exists)
    processes = family(worker(run))[1:] if how == "stop" else [service(desk), *family(worker(run))]

    desk.cli_json(*how.split(), *([run.id] if how == "stop" else []))

    assert [pid for pid in processes if alive(pid)] == []
    [call] = [event for event in events(run, "tool_finished") if event.role == "executor"]
    assert (call.outcome, [change.path for change in call.changes]) == ("unknown", ["begun"])
    assert run.summary().interrupted == (how != "stop")
    assert run.wait().status == ("stopped" if how == "stop" else "verified")
    assert len([event for event in events(run, "tool_started") if event.role == "executor"]) == 1


def test_a_client_that_waits_does_not_undo_service_stop(desk):
    barrier = Barrier(Ledger(desk.workspace, 2), steps=1)
    with desk.launched("run", "Go.", *desk.flags(barrier.script), "--autonomy", "full", "--json") as client:
        barrier.reached()
        desk.workbench.stop_service()
        summary = json.loads(client.finish().stdout)
    assert (summary["interrupted"], owner(desk.home.service_lock)) == (True, None)

    barrier.lift()
    assert desk.cli_json("resume", summary["id"])["status"] == "verified"
    barrier.script.verify(desk.workbench.run(summary["id"]), [])


def test_processes_that_were_still_starting_at_service_stop_leave_without_working(desk):
    run = desk.workbench.create(desk.spec(Script()))
    desk.workbench.stop_service()

    for words in (["supervise"], ["work", run.id]):
        with spawn(desk.home, words, desk.environ, desk.home.service_log) as late:
            assert late.wait(60) == 0
    assert run.log.last_seq() == 1

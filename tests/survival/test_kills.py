import json
import signal

from tests.support.runs import KEY, Script, ask, events, until
from tests.survival.ledger import Ledger
from tests.survival.processes import Barrier, die_at, kill, service, worker
from workbench.core.commands import Attend
from workbench.service.charge import MOST_CRASHES
from workbench.store import doorbell
from workbench.store.locks import owner

FULL = ("--autonomy", "full")


def halfway(desk):
    """A job that waits with one of its two lines written."""
    return Barrier(Ledger(desk.workspace, 2), steps=1)


def test_the_service_and_the_worker_restart_each_other_and_the_key_outlives_both(desk):
    desk.cold()
    barrier = halfway(desk)
    run = desk.start(barrier.script)
    desk.server.key = KEY
    barrier.reached()
    first_service, first_worker, acknowledged = service(desk), worker(run), list(run.log.records())

    kill(first_service)
    assert service(desk) != first_service
    until(lambda: doorbell.ask(desk.home.service_socket, {"run": run.id}).get("restarting"))
    kill(first_worker)
    barrier.lift()

    until(lambda: run.state().status != "running")  # with no client's help
    barrier.script.verify(run, acknowledged)
    assert [event.problem for event in events(run, "model_failed")] == ["interrupted"]


def test_after_both_die_a_run_is_offered_not_started_and_two_resumes_get_one_worker(desk):
    barrier = halfway(desk)
    run = desk.workbench.run(desk.cli_json("run", "Go.", *desk.flags(barrier.script), *FULL, "--detach")["id"])
    barrier.reached()
    kill(service(desk), worker(run))
    barrier.lift()
    acknowledged = list(run.log.records())

    other = desk.start(Script())  # in the same folder, which the dead worker no longer holds
    assert other.wait().status == "verified"
    listed = {summary["id"]: summary for summary in desk.cli_json("list")}[run.id]
    assert (listed["status"], listed["interrupted"], listed["worker_pid"]) == ("waiting", True, None)
    assert listed["last_seq"] == run.log.last_seq() == len(acknowledged)

    with desk.launched("resume", run.id, "--json") as one, desk.launched("resume", run.id, "--json") as two:
        assert [json.loads(client.finish().stdout)["status"] for client in (one, two)] == ["verified", "verified"]
    barrier.script.verify(run, acknowledged)
    assert len(events(run, "worker_started")) == 2


def test_killing_the_client_of_a_plain_launch_stops_nothing_and_its_run_resumes_in_the_foreground(desk):
    barrier = halfway(desk)
    with desk.launched("run", "Go.", *desk.flags(barrier.script), *FULL) as client:
        barrier.reached()
        kill(client.pid)
    run = desk.workbench.run(desk.workbench.runs()[0].id)
    assert (run.summary().status, run.summary().worker_pid) == ("running", worker(run))

    kill(service(desk), worker(run))
    barrier.lift()
    assert desk.cli_json("resume", run.id, "--foreground")["status"] == "verified"
    barrier.script.verify(run, [])
    assert owner(desk.home.service_lock) is None


def test_a_foreground_run_that_is_interrupted_stays_so_beside_a_service_until_it_is_resumed(desk):
    barrier = halfway(desk)
    with desk.launched("run", "Go.", *desk.flags(barrier.script), *FULL, "--foreground") as client:
        barrier.reached()
        run = desk.workbench.run(desk.workbench.runs()[0].id)
        run.send(Attend())  # as any command from another terminal, it starts a service
        client.send_signal(signal.SIGINT)
        assert client.wait() == 3
    barrier.lift()

    until(lambda: run.summary().interrupted)
    assert (run.summary().worker_pid, barrier.script.path.read_text()) == (None, "r1-0\n")
    assert desk.cli_json("resume", run.id)["status"] == "verified"
    barrier.script.verify(run, [])


def test_a_worker_that_keeps_dying_is_given_up_on_and_resume_tries_again(desk):
    deaths = die_at(desk, *["before worker_started"] * (MOST_CRASHES + 1))
    run = desk.start(Script())

    summary = run.wait()
    assert (summary.status, summary.reason, summary.worker_pid) == ("waiting", "stuck", None)
    assert "died 5 times in a row" in summary.detail
    assert deaths.read_text() == "before worker_started\n"

    deaths.unlink()
    run.resume()
    assert run.wait().status == "verified"


def test_a_command_is_applied_once_whichever_side_of_its_commit_the_worker_dies(desk):
    deaths = die_at(desk, "before question_answered", "after question_answered")
    run = desk.start(Script(ask("Which?")))
    assert run.wait().reason == "question"

    run.answer("This one.")  # a second try would be rejected, since no question is open any more

    assert run.wait().status == "verified"
    assert (deaths.read_text(), run.state().answers) == ("", (("Which?", "This one."),))


def test_a_run_whose_processes_died_just_after_its_end_is_listed_as_ended(desk):
    run = desk.start(Script())
    assert run.wait().status == "verified"
    desk.workbench.stop_service()
    behind = run.summary().model_copy(update={"status": "running", "last_seq": 5})
    desk.workbench.link.control.index(behind)

    assert [(summary.status, summary.interrupted) for summary in desk.workbench.runs()] == [("verified", False)]

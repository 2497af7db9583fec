from tests.support.runs import KEY, Round, Script, ask, events, until
from tests.survival.processes import Barrier, kill, service, worker
from workbench.store.settings import change_setting


def held(desk, **more):
    barrier = Barrier(Script(Round()), "manager")
    return desk.start(barrier.script, **more), barrier


def folder(desk, name):
    (desk.root / name).mkdir()
    return desk.root / name


def span(run):
    """From its first model call to its end."""
    first, *_, last = run.log.records(kinds=["model_requested", "run_ended"])
    return [first.at, last.at]


def test_runs_in_one_folder_or_nested_ones_work_in_order_even_if_the_holder_crashes(desk):
    first, barrier = held(desk)
    barrier.reached()
    inner = desk.start(Script(), workspace=folder(desk, "my project/inner"))
    until(lambda: inner.summary().behind)
    last = desk.start(Script())
    until(lambda: last.summary().behind)

    for waiting in (inner.summary(), last.summary()):
        assert (waiting.status, waiting.reason, waiting.behind) == ("waiting", "workspace", first.id)
        assert f"Run {first.id} is working in this folder" in waiting.detail
    neighbour = desk.start(Script(), workspace=folder(desk, "my project 2"))
    assert neighbour.wait().status == "verified"

    kill(worker(first))
    barrier.lift()
    assert [run.wait().status for run in (first, inner, last)] == ["verified"] * 3
    times = span(first) + span(inner) + span(last)
    assert times == sorted(times)
    assert [event.behind for event in events(last, "run_held")] == [first.id, inner.id]


def test_an_interrupted_run_whose_folder_was_taken_queues_when_it_is_resumed(desk):
    first, first_barrier = held(desk)
    first_barrier.reached()
    kill(service(desk), worker(first))
    first_barrier.lift()
    second, second_barrier = held(desk)
    second_barrier.reached()

    first.resume()
    assert until(lambda: first.summary().behind) == second.id
    first.pause()
    second_barrier.lift()
    assert second.wait().status == "verified"
    assert (first.summary().reason, first.summary().behind) == ("paused", None)


def test_runs_above_the_worker_limit_wait_their_turn_and_can_be_stopped_meanwhile(desk):
    change_setting(desk.home, ("max_workers",), 1)
    barrier = Barrier(Script(ask("Which?")), "manager")
    first = desk.start(barrier.script)
    barrier.reached()
    second, third = (desk.start(Script(), workspace=folder(desk, name)) for name in ("second", "third"))
    desk.servers[1].key = KEY

    until(lambda: "max_workers" in second.summary().detail)
    third.stop()
    assert third.wait().status == "stopped"
    kill(service(desk))  # and with it the key of the run that waits
    service(desk)
    until(lambda: "max_workers" in second.summary().detail)
    assert (second.summary().status, second.summary().worker_pid, second.log.last_seq()) == ("running", None, 1)

    barrier.lift()
    assert second.wait().status == "verified"
    assert (first.summary().reason, first.summary().worker_pid) == ("question", None)  # its worker made room

import os

from workbench.store.launch import spawn


def test_a_worker_gives_way_to_the_program_that_started_it(desk):
    desk.cold()
    desk.home.create()
    with spawn(desk.home, ["work", "none"], desk.environ, desk.root / "worker.log") as worker:
        niceness = os.getpriority(os.PRIO_PROCESS, worker.pid)
        worker.kill()
    assert niceness == min(19, os.getpriority(os.PRIO_PROCESS, 0) + 5)

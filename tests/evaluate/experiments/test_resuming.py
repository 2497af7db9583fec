import signal
import threading

import pytest

from tests.evaluate.experiments.tasks import acting, experiment_on, make_task, needs_sandbox
from tests.support.runs import until, write
from workbench.core.config import Pool
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import parse_price
from workbench.core.money import NANO, Usage
from workbench.evaluate.experiments import control, grid, store
from workbench.evaluate.experiments.files import lay_out
from workbench.evaluate.experiments.runner import run_experiment
from workbench.store.ledger import Ledger
from workbench.store.locks import own, owner

pytestmark = needs_sandbox


class Held:
    """An agent whose second trial waits for the test."""

    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, seen):
        if "task two" in seen.system:
            self.reached.set()
            assert self.released.wait(60)
        return acting(write("done.txt"))(seen)


@pytest.fixture
def held(desk):
    for name in ("one", "two"):
        make_task(desk.root / "tasks", name)
    yield (agent := Held())
    agent.released.set()


def test_trials_share_one_budget_and_go_on_where_they_were_when_it_is_raised(desk):
    make_task(desk.root / "tasks")
    agent = acting(write("done.txt"), usage=Usage(output_tokens=1000))  # a dollar a call
    made = experiment_on(desk, agent, parse_price("0,1000"), repeats=2, max_nano_usd=int(3.5 * NANO))

    first = run_experiment(desk.workbench, made)
    assert (first.status, sum(trial.usd for trial in first.trials)) == ("budget", 3)
    control.reopen(desk.workbench, made, max_nano_usd=10 * NANO)
    second = run_experiment(desk.workbench, made)

    assert [(trial.status, trial.usd) for trial in second.trials] == [("passed", 2)] * 2
    assert [trial.run for trial in second.trials] == [trial.run for trial in first.trials]
    assert len(desk.server.requests) == 4


def test_a_trial_waits_for_anothers_call_rather_than_have_its_reply_cut_short(desk):
    desk.home.create()
    desk.home.worker_lock("first").parent.mkdir(parents=True, exist_ok=True)
    ledger, pool = Ledger(desk.home, desk.workbench.link.control), Pool(id="x1", nano_usd=100)
    with own(desk.home.worker_lock("first")):
        assert ledger.reserve("first", 10, 70, pool).nano_usd == 70
        crowded = ledger.reserve("second", 10, 70, pool)
        assert (crowded.nano_usd, crowded.busy) == (None, True)
        ledger.settle("first", 40)
        assert ledger.reserve("second", 10, 70, pool).nano_usd == 60  # all that is really left


@pytest.mark.parametrize("how", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_after_an_interruption_no_trial_runs_twice(desk, held, how):
    made = experiment_on(desk, held, parallel=1)
    with desk.launched("eval", "--resume", made) as process:
        assert held.reached.wait(60)
        with pytest.raises(BadInput, match="is running"):
            control.delete_experiment(desk.workbench, made)
        process.send_signal(how)
        assert process.finish().returncode == (130 if how == signal.SIGINT else -how)
    assert store.load_experiment(desk.home, made).status == ("stopped" if how == signal.SIGINT else "interrupted")
    held.released.set()

    report = desk.cli_json("eval", "--resume", made)

    assert [trial["status"] for trial in report["trials"]] == ["passed"] * 2
    assert (len(desk.workbench.runs()), len(desk.server.requests)) == (2, 4)


@pytest.mark.slow
def test_a_detached_experiment_outlives_its_starter_and_ends_with_the_service(desk, held):
    made = experiment_on(desk, held, parallel=1)
    assert desk.cli_json("eval", "--resume", made, "--detach")["status"] == "running"
    assert held.reached.wait(60)

    desk.workbench.stop_service()

    assert (owner(desk.home.experiment_lock(made)), owner(desk.home.service_lock)) == (None, None)
    assert store.load_experiment(desk.home, made).status == "stopped"
    held.released.set()
    control.resume_detached(desk.workbench, made)
    until(lambda: store.load_experiment(desk.home, made).status == "finished")
    assert [trial.status for trial in store.load_experiment(desk.home, made).trials] == ["passed"] * 2
    assert len(desk.workbench.runs()) == 2


@pytest.mark.slow
def test_a_token_budget_stops_it_and_a_run_that_a_crash_left_unnoted_is_used(desk):
    make_task(desk.root / "tasks")
    bench, agent = desk.workbench, acting(usage=Usage(output_tokens=1000))
    made = store.load_experiment(desk.home, experiment_on(desk, agent, repeats=2, parallel=1, max_tokens=500))
    task = grid.unchanged_tasks(bench, made)["one"]
    lay_out(task, grid.workspace_of(desk.home, made, 0))
    left = bench.create(grid.run_spec(bench, made, 0, task))

    done = run_experiment(bench, made.id)

    assert (done.status, [trial.run for trial in done.trials]) == ("budget", [left.id, None])
    assert len(bench.runs()) == 1


def test_a_task_that_has_changed_is_not_resumed(desk):
    task = make_task(desk.root / "tasks")
    made = experiment_on(desk, acting())
    (task / "tests" / "test.sh").write_text("echo 1 > /logs/verifier/reward.txt")
    with pytest.raises(BadInput, match=r"task one .* is not as it was"):
        control.reopen(desk.workbench, made)

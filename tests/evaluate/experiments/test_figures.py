import csv
import io
import json
import random
import stat

import pytest

from workbench.cli import eval_tables
from workbench.client import ModelSpec
from workbench.core.errors import BadInput
from workbench.core.summary import UsageSummary
from workbench.evaluate.experiments import store
from workbench.evaluate.experiments.figures import by_arm, by_task, pass_rate
from workbench.evaluate.experiments.model import SCRIPTED_NOTE, Experiment, Setup, Trial
from workbench.evaluate.experiments.report import as_csv, as_json
from workbench.evaluate.experiments.rewards import rewards_by_run
from workbench.store.home import Home


def trial(task="a", status="passed", **more):
    reward = {"passed": 1.0, "failed": 0.0}.get(status)
    return Trial(**{"task": task, "workflow": "linear", "model": "m", "status": status, "reward": reward} | more)


def used(tokens, usd):
    return UsageSummary(input_tokens=tokens, cached_tokens=0, output_tokens=0, usd=usd, estimated=False)


def experiment(*trials, **more):
    return Experiment(**{"id": "x1", "name": "n", "created_at": 1, "trials": trials} | more)


def test_one_try_at_each_task_gives_wilsons_interval():
    assert pass_rate([[True]] * 8 + [[False]] * 2) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)


def test_repeats_count_as_far_as_they_differ():
    # The rates are 1, 3/4, 3/4, 1/2 and 1/2: their mean is 0.7, and its variance 0.00875. That is worth 24 trials,
    # of which there are only 20; and 20 × (1.96 / 2.776)² = 9.97. Wilson's for 7 of 10 is 0.397 to 0.892.
    outcomes = [[place < passes for place in range(4)] for passes in (4, 3, 3, 2, 2)]
    assert pass_rate(outcomes) == pytest.approx((0.7, 0.397, 0.892), abs=1e-3)


def test_repeats_that_only_agree_do_not_narrow_the_interval():
    assert pass_rate([[True] * 50] * 8 + [[False] * 50] * 2) == pytest.approx(pass_rate([[True]] * 8 + [[False]] * 2))
    assert pass_rate([[True] * 50] * 8) == pytest.approx(pass_rate([[True]] * 8))


@pytest.mark.parametrize("likeness", [0.2, 1, 20])
def test_the_interval_holds_the_true_rate_however_much_tasks_differ(likeness):
    chance, held = random.Random(1), 0
    for _ in range(500):
        rates = [chance.betavariate(0.7 * likeness, 0.3 * likeness) for _ in range(12)]
        _, low, high = pass_rate([[chance.random() < rate for _ in range(5)] for rate in rates])
        held += low <= 0.7 <= high
    assert held / 500 > 0.93


def test_an_error_costs_tokens_but_is_neither_a_failure_nor_a_false_completion():
    trials = [
        trial("a", said_done=True, usage={"executor": used(30, 0.5), "auditor": used(10, 0.25)}),
        trial("a", "error", said_done=True, usage={"executor": used(60, 1)}),
        trial("b", "failed", said_done=True),
        trial("b", "failed", said_done=False),
        trial("c", "pending"),
    ]
    [arm] = by_arm(trials)
    assert (arm.pass_rate, arm.errors, arm.unfinished, arm.false_completions, arm.said_done) == (0.5, 1, 1, 1, 2)
    assert (arm.tokens, arm.usd, arm.role_shares) == (100, 1.75, {"executor": 0.9, "auditor": 0.1})
    assert [row.pass_rate for row in by_task(trials)] == [1, 0, None]
    assert by_arm([*trials, trial(usage={"executor": used(1, None)})])[0].usd is None


@pytest.mark.parametrize("rows", ["tasks", "trials"])
def test_text_stays_text_in_a_spreadsheet_and_a_script_is_labelled(rows):
    made = experiment(trial('=HYPERLINK("x"),\n\x1b[31mé', model="scripted:liar"))
    [row] = csv.DictReader(io.StringIO(as_csv(made, rows)))
    assert row["task"] == '\'=HYPERLINK("x"),\né'
    assert row["note"] == as_json(made)["note"] == SCRIPTED_NOTE


def test_false_completions_are_unknown_for_an_agent_that_does_not_say_whether_it_is_done():
    ours, unjudged = trial(status="failed", model="ours", said_done=True), trial(status="error", model="broken")
    report = as_json(experiment(trial(status="failed"), ours, unjudged))
    assert [arm["false_completions"] for arm in report["arms"]] == [None, 1, None]
    assert [each["false_completion"] for each in report["trials"]] == [None, True, None]


def test_every_report_says_when_another_model_held_a_role():
    made = experiment(trial(), setup=Setup(folder="tasks", models=(), auditor=ModelSpec("openai:strong")))
    for text in (as_csv(made), as_json(made)["note"], "\n".join(eval_tables.report(made, "arms"))):
        assert "The auditor of every audited trial is openai:strong." in text


def test_a_spent_budget_shows_paused_trials_and_the_flag_that_raises_it():
    setup = Setup(folder="tasks", models=(), max_tokens=5)
    lines = eval_tables.report(experiment(trial(status="running"), setup=setup, status="budget"), "trials")
    assert any(" paused " in line for line in lines)
    assert lines[-1] == "Next: workbench eval --resume x1 --max-tokens MORE"


def test_a_stored_experiment_is_private_and_gives_the_reward_of_its_runs(tmp_path):
    home, made = Home(tmp_path / "home"), experiment(trial(run="r1"), trial(status="error", run="r2"))
    store.save_experiment(home, made)
    assert store.load_experiment(home, "X") == made
    assert rewards_by_run(home) == {"r1": 1}
    assert stat.S_IMODE((home.experiments / "x1" / "experiment.json").stat().st_mode) == 0o600


def test_a_newer_or_damaged_experiment_is_refused_and_hides_no_other(tmp_path):
    home, problems = Home(tmp_path / "home"), []
    for name in ("x1", "x2", "x3"):
        store.save_experiment(home, experiment(id=name, status="running"))
    (home.experiments / "x2" / "experiment.json").write_text(json.dumps({"format": 2}))
    (home.experiments / "x3" / "experiment.json").write_text("{")
    assert [(each.id, each.status) for each in store.list_experiments(home, problems)] == [("x1", "interrupted")]
    assert "damaged" in problems[1]
    with pytest.raises(BadInput, match="newer Workbench"):
        store.load_experiment(home, "x2")

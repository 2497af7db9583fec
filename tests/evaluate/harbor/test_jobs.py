"""The real Harbor made `job/` (see make_job.py): three tasks, tried by its oracle and by a scripted linear run."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.runs import KEY, Round, Script, write
from workbench.client.exchanging.bundles import write_bundle
from workbench.core.errors import BadInput
from workbench.evaluate.experiments.report import as_json
from workbench.evaluate.experiments.store import list_experiments, verifier_folder
from workbench.evaluate.harbor.jobs import import_job, is_job


@pytest.fixture
def job(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("job"), tmp_path / "mes tâches"))


def ours(job, task):
    return next(job.glob(f"{task}__*/agent/trajectory.json")).parents[1]


def change(file, **fields):
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))


def cells(experiment):
    return {(trial.task, trial.workflow): trial for trial in experiment.trials}


def test_a_job_brings_rewards_usage_runs_and_false_completions(desk, job):
    experiment = import_job(desk.workbench, job)
    trials = cells(experiment)
    assert list_experiments(desk.home) == [experiment]
    assert (experiment.name, experiment.status, len(trials)) == ("mes tâches", "finished", 6)
    assert [cell for cell, trial in trials.items() if trial.false_completion] == [("lies", "linear")]
    solved, told = trials["solved", "linear"], json.loads((ours(job, "solved") / "result.json").read_text())
    assert (solved.status, solved.ending, solved.model) == ("passed", "claimed", "openai/scripted")
    assert solved.usd == pytest.approx(told["agent_result"]["cost_usd"]) and solved.seconds > 0
    assert desk.workbench.run(solved.run).summary().usage.input_tokens == told["agent_result"]["n_input_tokens"]
    output = verifier_folder(desk.home, experiment.id, experiment.trials.index(trials["lies", "linear"]))
    assert "FAIL" in (output / "test-stdout.txt").read_text()


def test_another_agents_trial_has_a_reward_but_no_word_on_being_done(desk, job):
    trial = cells(import_job(desk.workbench, job))["solved", "oracle"]
    assert (trial.status, trial.said_done, trial.run, trial.usage) == ("passed", None, None, {})


def test_an_agent_that_reports_no_usage_is_not_shown_as_free(desk, job):
    change(ours(job, "solved") / "result.json", agent_result=None)
    rows = {(row["task"], row["workflow"]): row for row in as_json(import_job(desk.workbench, job))["tasks"]}
    assert [rows["solved", "linear"][name] for name in ("tokens", "usd", "false_completions")] == [None] * 3
    assert rows["solved", "oracle"]["usd"] == 0  # it has no model


def test_a_missing_or_invalid_reward_is_an_error_and_no_zero(desk, job):
    failure = {"exception_type": "ApiError", "exception_message": f"Incorrect key {KEY}"}
    change(ours(job, "lies") / "result.json", reward_valid=False, exception_info=failure)
    trials = cells(import_job(desk.workbench, job))
    for cell, why in ((("ungraded", "oracle"), "RewardFileNotFoundError"), (("lies", "linear"), "ApiError")):
        assert (trials[cell].status, trials[cell].reward) == ("error", None)
        assert trials[cell].error.startswith(why) and KEY not in trials[cell].error


def test_named_rewards_count_by_their_mean_as_in_our_own_trials(desk, job):
    change((folder := ours(job, "solved")) / "result.json", verifier_result={"rewards": {"style": 0, "tests": 1}})
    (trial,) = import_job(desk.workbench, folder).trials
    assert (trial.status, trial.reward) == ("failed", 0.5)


def test_importing_again_adds_what_has_finished_and_doubles_nothing(desk, job):
    late, result = ours(job, "lies") / "result.json", (ours(job, "lies") / "result.json").read_text()
    late.unlink()
    early = import_job(desk.workbench, job)
    assert (early.status, early.done, cells(early)["lies", "linear"].status) == ("interrupted", 5, "pending")
    late.write_text(result, encoding="utf-16")
    whole = import_job(desk.workbench, job)
    assert (whole.status, whole.done) == ("finished", 6)
    assert import_job(desk.workbench, job) == import_job(desk.workbench, ours(job, "solved")) == whole
    assert (len(list_experiments(desk.home)), len(desk.workbench.runs())) == (1, 3)


def test_a_trials_bundle_is_preferred_to_its_trajectory(desk, job):
    run = desk.start(Script(Round([write("a.txt")])))
    run.wait()
    write_bundle(run, ours(job, "solved") / "agent/run.workbench")
    (trial,) = import_job(desk.workbench, ours(job, "solved")).trials
    assert trial.run != run.id and desk.workbench.run(trial.run).state().tree == run.state().tree


def test_a_task_with_steps_has_the_usage_of_all_and_the_run_of_the_last(desk, job):
    folder = ours(job, "solved")
    spent = {"n_input_tokens": 10, "n_output_tokens": 1, "cost_usd": 0.25}
    steps = [{"step_name": name, "agent_result": spent} for name in ("one", "two")]
    change(folder / "result.json", agent_result=None, step_results=steps)
    (folder / "steps/two").mkdir(parents=True)
    (folder / "agent").rename(folder / "steps/two/agent")
    (trial,) = import_job(desk.workbench, folder).trials
    assert (trial.tokens, trial.usd) == (22, 0.5) and trial.run


def test_a_link_out_of_a_trial_is_not_followed(desk, job, tmp_path):
    file = (folder := ours(job, "solved")) / "agent/trajectory.json"
    file.symlink_to(file.rename(tmp_path / "private.json"))
    assert import_job(desk.workbench, folder).trials[0].run is None


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("result.json", '{"id": ', "line 1"),
        ("result.json", '{"schema_version": 2}', "newer Harbor"),
        ("result.json", '{"id": "a", "config": {"task": {}}, "verifier_result": {"rewards": {"r": NaN}}}', "rewards.r"),
        ("agent/trajectory.json", '{"schema_version": "ATIF-v1.6", "steps": 3}', "Move "),
    ],
)
def test_a_broken_job_is_refused_by_its_file_and_leaves_nothing(desk, job, name, content, why):
    (file := ours(job, "ungraded") / name).write_text(content)
    with pytest.raises(BadInput) as refusal:
        import_job(desk.workbench, job)
    assert str(file) in str(refusal.value) and why in str(refusal.value)
    assert not [*desk.home.root.glob("runs/*"), *desk.home.root.glob("experiments/*")]


def test_an_import_that_is_called_off_leaves_nothing(desk, job):
    def progress(done, total):
        if done == total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_job(desk.workbench, job, progress)
    assert (desk.workbench.runs(), list_experiments(desk.home)) == ([], [])


def test_only_harbors_folders_are_taken_for_jobs(job, tmp_path):
    (tmp_path / "config.json").write_text('{"name": "another program"}')
    assert is_job(job) and is_job(ours(job, "lies"))
    assert not any(map(is_job, (tmp_path, job / "result.json", job / "absent", ours(job, "lies") / "agent")))

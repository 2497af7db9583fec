import csv

import pytest

from tests.evaluate.experiments.tasks import TEST, make_task, needs_sandbox
from workbench.cli.main import main
from workbench.client import ModelSpec
from workbench.evaluate.experiments.control import create_experiment
from workbench.evaluate.experiments.model import SCRIPTED_NOTE, Setup
from workbench.evaluate.experiments.store import save_experiment
from workbench.evaluate.experiments.tasks import bundled_tasks

pytestmark = needs_sandbox


@pytest.fixture
def command(desk, monkeypatch, capsys):
    """In this process, for what starts no worker."""
    for name, value in desk.environ.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(desk.root)
    return lambda *words: (main(list(words)), "".join(capsys.readouterr()))


def one_lie(desk):
    """The cheapest bundled task, at a repeat in which the script skips a step."""
    setup = Setup(folder=str(bundled_tasks()), only=("clean-contacts",), models=(ModelSpec("scripted:liar"),))
    made = create_experiment(desk.workbench, setup)
    trials = tuple(trial.model_copy(update={"repeat": 4}) for trial in made.trials)
    save_experiment(desk.home, made.model_copy(update={"trials": trials}))
    return "--resume", made.id


def all_tasks(_):
    return "--bundled", "--model", "scripted:liar", "--repeats", "2"


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("grid", [one_lie, pytest.param(all_tasks, marks=pytest.mark.slow)])
def test_a_model_that_lies_has_false_completions_when_linear_and_none_when_audited(desk, command, grid):
    report = desk.cli_json("eval", *grid(desk), "--csv", "out.csv")

    audited, linear = report["arms"]
    assert (audited["workflow"], audited["false_completions"], audited["pass_rate"]) == ("audited", 0, 1)
    assert linear["false_completions"] == linear["failed"] > 0
    assert linear["role_shares"]["executor"] == 1 > audited["role_shares"]["executor"]
    with (desk.root / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["false_completions"] for row in csv.DictReader(file)] == ["0", str(linear["failed"])]
    assert SCRIPTED_NOTE in command("experiments", "show", report["id"])[1]
    assert "false done" in command("experiments", "show", report["id"], "--rows", "trials")[1]
    assert "finished" in command("experiments")[1]
    assert command("experiments", "delete", report["id"])[0] == 0
    assert (desk.workbench.runs(), list(desk.home.trials.iterdir())) == ([], [])


def test_validation_names_each_task_that_cannot_measure(desk, command):
    scripts = {"tests/test.sh": ("utf-8-sig", TEST), "solution/solve.sh": ("utf-16-le", "touch done.txt")}
    from_windows = {path: f"#!/bin/bash\r\n{line}\r\n".encode(how) for path, (how, line) in scripts.items()}
    make_task(desk.root / "tasks", "très good", more=from_windows)
    make_task(desk.root / "tasks", "unsolved", solve="echo broken; exit 1")
    make_task(desk.root / "tasks", "easy", test="echo 1 > /logs/verifier/reward.txt")
    make_task(desk.root / "tasks", "hung", toml="[verifier]\ntimeout_sec = 0.3", test="sleep 600")
    make_task(desk.root / "tasks", "built", dockerfile="FROM debian\nRUN make")

    code, said = command("eval", "tasks", "--validate")

    assert code == 1 and "good:" not in said
    for line in ("with a reward of 0. broken", "easy: Doing nothing passes", "did not finish", "has RUN"):
        assert line in said


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("eval", "a folder of tasks"),
        ("eval nowhere --model scripted:liar", "Cannot read tasks in nowhere"),
        ("eval user --model scripted:liar", "There is no task in"),
        ("eval tasks", "Name a model"),
        ("eval tasks --model nonsense", "does not name a provider"),
        ("eval tasks --model scripted:liar --model scripted:liar", "named twice"),
        ("eval tasks --model scripted:liar --task other", "matches 'other'"),
        ("eval tasks --model scripted:liar --repeats 0", "--repeats"),
        ("eval tasks --model scripted:liar --repeats 1m", "is the limit"),
        ("eval tasks --model scripted:liar --time-factor nan", "--time-factor"),
        ("eval tasks --model scripted:liar --csv no/folder.csv", "--csv"),
        ("eval tasks --model scripted:liar --price 1,1 --price 2,2", "--price once"),
        ("eval tasks --model openai-chat:own --base-url http://127.0.0.1:9 --max-usd $5", "price of openai-chat:own"),
        ("eval tasks --model scripted:liar --workflow linear --auditor-model openai:x", "Only the audited"),
        ("eval --resume x1 --repeats 2", "does not go with --resume"),
        ("experiments show x1", "no experiment 'x1'"),
        ("experiments delete", "delete ID"),
    ],
)
def test_bad_input_names_its_cause_and_makes_nothing(desk, command, words, cause):
    make_task(desk.root / "tasks")
    code, said = command(*words.split())
    assert code == 2 and cause in said
    assert not desk.home.experiments.exists() and not desk.home.trials.exists()

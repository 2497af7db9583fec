import json

import pytest

from tests.support.runs import Round, Script, write
from workbench.evaluate.experiments.model import Experiment, Trial
from workbench.evaluate.experiments.store import save_experiment


async def test_the_command_writes_an_experiments_rows_with_rewards_and_says_what_it_skipped(desk):
    run = await desk.play(Script(Round([write("a")], check="true"), Round([write("b")], met=False)))
    trial = Trial(task="t", workflow="audited", model="m", run=run.id, status="passed", reward=1)
    gone = trial.model_copy(update={"run": "deadbeef"})
    save_experiment(desk.home, Experiment(id="x123456", name="One", created_at=0, trials=(trial, gone)))
    report = desk.cli_json("dataset", "--experiment", "x12", "--kind", "steps", "--output", "~/é rows.jsonl")
    rows = [json.loads(line) for line in (desk.root / "user" / "é rows.jsonl").read_text().splitlines()]
    assert [(row["label"], row["reward"], row["scripted"]) for row in rows[::2]] == [
        (True, 1, False),
        (False, 1, False),
    ]
    assert (report["rows"], report["runs"], list(report["unreadable"])) == (4, 1, ["deadbeef"])
    said = desk.cli("dataset", "--all", "--kind", "sft").stdout
    assert "2 rows from 1 run" in said and "2  Replies in turns that failed" in said

    (kept := desk.root / "user" / "kept.jsonl").write_text("mine")
    for words, cause in (
        ([run.id, "--kind", "preference", "--output", kept], "no file was written"),
        ([run.id, "--kind", "sft", "--output", desk.home.log(run.id)], "its own data"),
        ([run.id, "--all", "--kind", "sft"], "or else give --all"),
        (["nope", "--kind", "sft"], "There is no run 'nope'"),
    ):
        done = desk.cli("dataset", *words)
        assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr
    assert kept.read_text() == "mine" and len(list(kept.parent.glob("*.*"))) == 2


@pytest.mark.slow
async def test_rows_from_the_scripted_model_say_so(desk):
    from workbench.demo.setup import demo_config

    config = demo_config(desk.environ, watched=False)
    run = desk.workbench._create(
        config.model_copy(update={"limits": config.limits.model_copy(update={"max_rounds": 1})}), [], []
    )
    await desk.go_on(run)
    done = desk.cli("dataset", run.id, "--kind", "steps", "--output", "rows.jsonl")
    assert "From a scripted model, not a real one" in done.stdout
    assert {json.loads(line)["scripted"] for line in (desk.root / "rows.jsonl").read_text().splitlines()} == {True}


def test_an_empty_home_says_where_rows_come_from(desk):
    assert "Rows come from turns" in desk.cli("dataset", "--all", "--kind", "sft").stdout

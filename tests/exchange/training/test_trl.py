"""Real TRL and `datasets` on our files. The runs are scripted; see docs/contributing.md."""

import json
import math
import os
import subprocess
from pathlib import Path

import pytest

from tests.exchange.training.rows import export
from tests.support.runs import Round, Script, shell, write
from workbench.core import commands as c

pytestmark = [pytest.mark.training, pytest.mark.timeout(900)]
EDITED = {"path": "notes.txt", "content": "2031-05-06"}  # Arrow would make a timestamp of it


@pytest.fixture
def trl(tmp_path):
    if not (python := os.environ.get("WORKBENCH_TEST_TRL_PYTHON")):
        pytest.skip("WORKBENCH_TEST_TRL_PYTHON names no Python with TRL")

    def run(*words):
        environ = os.environ | {"HF_DATASETS_CACHE": str(tmp_path / "cache")}
        argv = [python, "-P", Path(__file__).with_name("trl_steps.py"), *words]
        done = subprocess.run(argv, env=environ, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr[-4000:]
        return json.loads(done.stdout.splitlines()[-1])

    return run


@pytest.fixture
async def run(desk):
    steps = [
        write("day.txt", "2030-01-02"),
        write("draft.txt"),
        write("other.txt", '{"é": 1}\u2028'),
        shell("touch a", timeout=5),
    ]
    run = await desk.play(Script(Round(steps, check="test -f notes.txt")), autonomy="ask")
    for arguments in (None, EDITED, None, {"command": "touch b", "timeout": 7}):
        await desk.go_on(run, c.Approve(arguments=arguments))
    assert run.summary().status == "verified"
    return run


@pytest.mark.parametrize("kind", ["sft", "preference", "steps"])
async def test_datasets_loads_each_row_as_it_was_written(desk, run, trl, kind):
    rewarded = await desk.play(Script(Round([write("a", "2030-01-02"), write("b", "2030-01-03")], check="true")))
    rows, _ = export(desk, kind, run, rewarded, rewards={rewarded.id: 1})
    assert len(rows) > 1
    assert trl("load", desk.root / f"{kind}.jsonl") == {"whole": rows, "chunked": rows}


def assert_learned(seen):
    print({name: seen[name] for name in ("trl", "loss", "moved")})
    assert math.isfinite(seen["loss"]) and seen["loss"] > 0 and seen["moved"] > 0


async def test_trl_takes_a_supervised_step_on_the_tool_call_alone(desk, run, trl):
    export(desk, "sft", run)
    seen = trl("train", "sft", desk.root / "sft.jsonl")
    assert_learned(seen)
    assert '"name": "edit_file"' in seen["input_ids"] and "Make part 1" in seen["input_ids"]
    assert '{"name": "write_file", "arguments": {"path": "day.txt", "content": "2030-01-02"}}' in seen["trained"]
    assert "Make part 1" not in seen["trained"]


async def test_trl_takes_a_preference_step_between_the_persons_call_and_the_models(desk, run, trl):
    export(desk, "preference", run)
    seen = trl("train", "preference", desk.root / "preference.jsonl")
    assert_learned(seen)
    assert '"name": "edit_file"' in seen["prompt_ids"] and "<tool_response>" in seen["prompt_ids"]
    assert json.dumps(EDITED) in seen["chosen_ids"] and '"path": "draft.txt"' in seen["rejected_ids"]


async def test_trl_takes_a_kto_step_on_labelled_steps(desk, run, trl):
    rows, _ = export(desk, "steps", run)
    seen = trl("train", "steps", desk.root / "steps.jsonl")
    assert_learned(seen)
    made = [json.dumps(row["completion"][0]["tool_calls"][0]["function"], ensure_ascii=False) for row in rows]
    assert any(call in seen["completion_ids"] for call in made)  # this trainer shuffles the rows

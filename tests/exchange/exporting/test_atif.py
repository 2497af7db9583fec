import json
import os
import subprocess
from contextlib import closing

import pytest

from tests.exchange.exporting.kinds import KINDS
from tests.support.runs import events
from workbench.client.exchanging.exporting import export_run
from workbench.client.exchanging.importing import import_run
from workbench.core.events import event_types


def exported(run, folder):
    return json.loads(export_run(run, "atif", folder / "run.json").path.read_text("ascii"))


def ours(item):
    return item["extra"]["workbench"]


def of_kind(trajectory, kind):
    return [step for step in trajectory["steps"] if ours(step)["kind"] == kind]


def results(trajectory):
    return [result for step in trajectory["steps"] for result in step.get("observation", {}).get("results", ())]


def test_the_runs_are_of_the_kinds_that_they_are_named_for(runs):
    assert {kind: runs[kind].state().status for kind in KINDS} == {
        **dict.fromkeys(("eventful", "forked", "compacted", "agent"), "verified"),
        "mid_turn": "waiting",
        "new": "running",
        "stopped": "stopped",
        "failed": "failed",
        "linear": "claimed",
        **dict.fromkeys(("imported", "foreign", "bundled"), "imported"),
    }


@pytest.mark.harbor
@pytest.mark.parametrize("kind", KINDS)
def test_harbors_validator_passes_every_kind_of_run(runs, kind, tmp_path):
    if not (python := os.environ.get("WORKBENCH_TEST_HARBOR_PYTHON")):
        pytest.skip("WORKBENCH_TEST_HARBOR_PYTHON is not set")
    path = export_run(runs[kind], "atif", tmp_path / "é run.json").path
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "HARBOR_TELEMETRY": "0", "HOME": str(tmp_path)}
    argv = [python, "-m", "harbor.utils.trajectory_validator", path]
    done = subprocess.run(argv, env=offline, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("kind", KINDS)
def test_steps_are_numbered_results_answer_their_own_step_and_metrics_add_up_to_the_usage(runs, kind, tmp_path):
    trajectory, usage = exported(runs[kind], tmp_path), runs[kind].summary().usage
    steps, totals = trajectory["steps"], trajectory["final_metrics"]

    assert [step["step_id"] for step in steps] == list(range(1, totals["total_steps"] + 1)) != []
    ids = [call["tool_call_id"] for step in steps for call in step.get("tool_calls", ())]
    assert len(set(ids)) == len(ids)
    for step in steps:
        own = [call["tool_call_id"] for call in step.get("tool_calls", ())]
        assert all(result["source_call_id"] in own for result in results({"steps": [step]}))
        assert step["source"] == "agent" or not step.keys() & {"metrics", "model_name", "tool_calls"}
    assert len(results(trajectory)) == len(list(runs[kind].log.records(kinds=["tool_finished"])))
    metrics = [step["metrics"] for step in steps if "metrics" in step]
    for name, used in (
        ("prompt", usage.input_tokens),
        ("completion", usage.output_tokens),
        ("cached", usage.cached_tokens),
    ):
        assert sum(each[f"{name}_tokens"] for each in metrics) == totals[f"total_{name}_tokens"] == used
    assert totals.get("total_cost_usd") == usage.usd
    assert usage.usd is None or sum(each["cost_usd"] for each in metrics) == pytest.approx(usage.usd)


def test_roles_rounds_verdicts_and_checks_can_be_read_back(runs, tmp_path):
    run = runs["eventful"]
    trajectory, records = exported(run, tmp_path), {record.seq: record for record in run.log.records()}

    assert all(records[ours(step)["seq"]].round == ours(step)["round"] for step in trajectory["steps"])
    assert [ours(step)["role"] for step in of_kind(trajectory, "system_prompt")][:3] == [
        "manager",
        "executor",
        "auditor",
    ]
    assert [ours(step)["event"]["verdict"]["passed"] for step in of_kind(trajectory, "verdict_reached")] == [
        False,
        True,
        True,
    ]
    checks = of_kind(trajectory, "check_finished")
    assert checks and all(
        event_types()["check_finished"].model_validate(ours(step)["event"]) == records[ours(step)["seq"]].event
        for step in checks
    )
    assert {"assign", "shell", "verdict"} <= {
        tool["function"]["name"] for tool in trajectory["agent"]["tool_definitions"]
    }


def test_an_edit_a_denial_and_guidance_are_the_persons_and_the_models_own_call_is_kept(runs, tmp_path):
    trajectory = exported(runs["eventful"], tmp_path)

    (edited,) = (result for result in results(trajectory) if "edited_arguments" in ours(result))
    calls = {call["tool_call_id"]: call for step in trajectory["steps"] for call in step.get("tool_calls", ())}
    assert ours(edited)["edited_arguments"]["content"] == "person's\n"
    assert calls[edited["source_call_id"]]["arguments"]["content"] == "model's\n"
    (denied,) = (result for result in results(trajectory) if ours(result)["outcome"] == "denied")
    assert "Not that one." in denied["content"]
    assert [(step["source"], step["message"]) for step in of_kind(trajectory, "guidance_given")] == [
        ("user", "Use tabs.")
    ]
    (twins,) = (step for step in trajectory["steps"] if step.get("reasoning_content") == "Let me think.")
    assert ours(twins["tool_calls"][1]) == {"call_id": "same", "broken": "{"}


def test_an_image_is_a_file_beside_the_trajectory(runs, tmp_path):
    done = export_run(runs["eventful"], "atif", tmp_path / "run.json")

    (parts,) = (
        each["content"] for each in results(json.loads(done.path.read_text())) if isinstance(each["content"], list)
    )
    assert (tmp_path / parts[1]["source"]["path"]).read_bytes().startswith(b"\x89PNG")
    assert done.notes == ("Keep run.images beside it: it holds 1 image.",)


def test_a_forks_inherited_steps_are_marked_as_copied(runs, tmp_path):
    trajectory, parted = exported(runs["forked"], tmp_path), runs["forked"].summary().forked_at

    assert all(step.get("is_copied_context", False) == (ours(step)["seq"] <= parted) for step in trajectory["steps"])
    assert ours(trajectory)["parent"] == runs["eventful"].id
    assert "TMPDIR" not in json.dumps(of_kind(trajectory, "run_forked"))  # its configuration holds the environment


def test_compaction_shows_as_the_summarisers_call_and_a_system_step(runs, tmp_path):
    trajectory = exported(runs["compacted"], tmp_path)

    assert "summary" in [ours(step)["purpose"] for step in of_kind(trajectory, "model_replied")]
    assert "SUMMARY of" in of_kind(trajectory, "context_summarised")[0]["message"]


def test_an_imported_conversation_keeps_its_speakers(runs, tmp_path):
    said = [(step["source"], step["message"]) for step in exported(runs["foreign"], tmp_path)["steps"]]
    assert ("user", "And the folders?") in said and ("agent", "Three.") in said


def test_a_fork_comes_back_with_its_own_cost_known(played, tmp_path):
    desk, runs = played
    path = export_run(runs["forked"], "atif", tmp_path / "fork.json").path
    with closing(desk.workbench.run(import_run(desk.workbench.link, path).run_id)) as back:
        assert back.summary().usage == runs["forked"].summary().usage and back.summary().usage.usd


def test_our_own_atif_comes_back_with_roles_rounds_and_audits_that_verify_nothing(runs):
    def told(run):
        turns = [(each.round, each.event.role) for each in run.log.records(kinds=["turn_started"])]
        return turns, run.summary().usage_by_role, [done.outcome for done in events(run, "tool_finished")]

    ours, back = runs["eventful"], runs["imported"]
    assert told(back) == told(ours) and "ONE" in events(back, "tool_finished")[1].text
    assert [audit.passed for audit in events(back, "verdict_imported")] == [False, True, True]
    assert (back.summary().status, back.summary().nodes_verified, back.state().facts) == ("imported", 0, {})

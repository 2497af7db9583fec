"""What can and cannot be done with an imported run."""

import json

import pytest

from tests.exchange.importing.conftest import FIXTURES
from tests.exchange.importing.making.programs import DOT
from tests.support.runs import events
from workbench.client.exchanging.exporting import export_run
from workbench.client.forks import transfers
from workbench.client.history import bisecting, comparing
from workbench.core.errors import BadInput


def test_the_command_line_imports_searches_and_says_what_it_cannot_do(desk):
    done = desk.cli("import", FIXTURES / "claude/session.jsonl", "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["status"], summary["format"]) == (0, "imported", "claude-code")
    assert "SUB-7" in desk.cli("search", "SUB-7").stdout
    assert "not the request as it was sent" in desk.cli("context", summary["id"]).stdout
    assert "nothing to compare" in desk.cli("replay", summary["id"]).stdout
    assert desk.cli_json("resume", summary["id"])["status"] == "imported"
    wrong = desk.cli("import", FIXTURES / "claude/session.jsonl", "--format", "codex")
    assert wrong.returncode == 2 and "no message of Codex's" in wrong.stderr


def test_the_command_line_imports_a_harbor_job_as_an_experiment(desk):
    done = desk.cli("import", FIXTURES.parents[2] / "evaluate/harbor/job", "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["trials"]


def test_it_is_never_steered_forked_or_charged_to_the_day(desk, bring):
    run = bring("atif")
    attempts = [run.resume, run.fork, lambda: run.follow_up("More."), lambda: run.say("Hello.")]
    for attempt in (*attempts, lambda: bisecting.bisect(run, "true"), lambda: transfers.rewind(run, 5)):
        with pytest.raises(BadInput, match="imported"):
            attempt()
    assert run.summary().usage.usd == 1.25 and desk.workbench.today().nano_usd == 0
    assert not desk.home.service_lock.exists() and not desk.home.worker_lock(run.id).exists()


def test_two_imports_of_one_folder_compare_whole_with_their_audits_as_theirs(bring):
    found = comparing.compare(bring("lh"), bring("lh"))
    assert (found.parted_at, found.left.tokens, found.right.model_calls) == (0, 1210, 11)
    assert [(each.theirs, each.verdict.passed) for each in found.left.verdicts] == [(True, False), (True, True)]


def test_a_messages_image_outlives_another_runs_deletion_and_travels_in_a_bundle(desk, bring, sample):
    path = sample("atif") / "trajectory.json"
    document = json.loads(path.read_text())
    path.write_text(json.dumps({"agent": document["agent"], "steps": document["steps"][:2]}))
    run = bring(path)
    ref = events(run, "message_imported")[0].images[0].ref
    desk.workbench.delete(bring("codex-stream.jsonl").id)
    export_run(run, "bundle", desk.root / "a.workbench")
    assert run.objects.get(ref) == DOT
    desk.workbench.delete(run.id)
    back = bring(desk.root / "a.workbench")
    assert back.objects.get(ref) == DOT and back.debugger.replay().diverged_at is None

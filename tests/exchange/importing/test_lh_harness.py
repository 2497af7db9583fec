import json
import shutil

import pytest

from tests.exchange.importing.conftest import FIXTURES
from tests.exchange.importing.making.programs import GOAL
from tests.support.runs import events
from workbench.exchange.importing.lh_harness import audit

RECORDS = "lh_harness/role_orchestration"


def told(run, voice):
    records = run.log.records(kinds=["message_imported"])
    return [(record.round, record.event.title) for record in records if record.event.voice == voice]


def audits(run):
    return [(record.round, record.event.passed) for record in run.log.records(kinds=["verdict_imported"])]


def test_rounds_have_their_contracts_and_audits_and_a_rejected_done_is_no_claim(bring):
    run = bring("lh")
    assert audits(run) == [(1, False), (3, True)] and [number for number, _ in told(run, "contract")] == [1, 3]
    assert told(run, "note") == [(2, "The harness rejected the manager's decision")]
    assert [number for number, _ in told(run, "claim")] == [4]
    assert run.state().facts == {} and events(run, "verdict_reached") == []
    assert set(run.summary().models.values()) == {"agent:gpt-5.5"}


def test_the_report_outranks_the_status_file(bring, sample):
    (folder := sample("lh")).joinpath("control").mkdir()
    (folder / "control/status.json").write_text('{"status": "cancelled"}')
    assert "its status is complete" in bring(folder).summary().answer


def test_a_killed_run_in_an_older_layout_keeps_its_task_and_its_interrupted_round(bring, sample):
    folder = sample("lh")
    (folder / "lh_harness/report.json").unlink()
    ledger = folder / RECORDS / "rounds.jsonl"
    first, second, third, _ = ledger.read_text().splitlines()
    ledger.write_text("\n".join([first, second, third[:50]]))
    shutil.rmtree(folder / RECORDS / "rounds/round_004")
    (folder / RECORDS).rename(folder / "lh_harness/role_management").parent.rename(folder / "logs")
    run = bring(folder)
    assert (run.summary().title, run.summary().round, audits(run)) == (GOAL, 3, [(1, False)])
    assert all(words in run.summary().answer for words in ("Round 3 was interrupted", "no report", "is torn"))


def test_the_last_line_for_a_round_and_for_a_gate_wins(bring, sample):
    records = sample("lh") / RECORDS
    with (records / "rounds.jsonl").open("a") as ledger:
        print(json.dumps({"round_index": 3, "auditor_report": "Status: blocked"}), file=ledger)
    gate = {"approval_id": "a", "round_index": 1, "title": "Go on?", "status": "pending"}
    (records / "approvals.jsonl").write_text(f"{json.dumps(gate)}\n{json.dumps(gate | {'action': 'continue'})}\n")
    run = bring(records.parent.parent)
    assert audits(run) == [(1, False), (3, False)]
    assert [said.text for said in events(run, "message_imported") if "Go on?" in said.title] == ["Answer: continue"]


def test_claudes_output_gives_its_cost_even_when_only_its_end_was_kept(bring, sample):
    folder = sample("lh")
    raw = folder / RECORDS / "rounds/round_001/executor_raw_trajectory.jsonl"
    raw.write_bytes((FIXTURES / "claude-stream.jsonl").read_bytes()[30:])
    run = bring(folder)
    assert run.state().spend["executor"].priced_nano_usd == 2_052_000 and len(run.state().imported.warnings) == 1


def test_without_the_programs_own_output_the_harnesss_steps_are_read(bring, sample):
    folder = sample("lh")
    for path in folder.glob("**/*_raw_trajectory.jsonl"):
        path.unlink()
    run = bring(folder)
    assert run.summary().usage.input_tokens == 1100 and "MARK-42" in events(run, "tool_finished")[0].text


@pytest.mark.parametrize(
    ("report", "passed"),
    [
        ("**STATUS: Complete**\r\n\r\nintegrity: CLEAN\r\nContract audit: aligned", True),
        ("状态：完成\n完整性：clean\n契约审计：对齐", True),
        ("Status: incomplete\nIntegrity: clean\nContract audit: aligned", False),
        ("Status: complete\nIntegrity: suspect\nContract audit: aligned", False),
        ("Status: complete\nIntegrity: clean\nContract audit: unknown", False),
        ("All fine.\nStatus: complete\nIntegrity: clean\nContract audit: aligned", False),
    ],
)
def test_only_complete_clean_and_aligned_at_the_top_is_a_pass(report, passed):
    assert audit(report).passed is passed

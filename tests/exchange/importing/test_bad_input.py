import json

import pytest

from tests.support.runs import KEY, events
from tests.support.stored import stored_bytes
from workbench.core.errors import BadInput
from workbench.exchange.importing.source import Source


def atif(*steps, **more):
    numbered = [{"step_id": n, "source": "agent", "message": "", **step} for n, step in enumerate(steps, 1)]
    return json.dumps(
        {"schema_version": "ATIF-v1.7", "agent": {"name": "a", "version": "1"}, "steps": numbered, **more}
    )


SAID = '{"type": "user", "message": {"content": "Hello, café"}}\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "format of .* is not known"),
        (atif({})[:-9], "line 1, column .*not valid JSON"),
        (atif({}, {"source": "robot"}), r"at steps\[1\].source"),
        (atif({"message": [{"type": "video"}]}), r"at steps\[0\].message\[0\].type"),
        (atif({"timestamp": "yesterday"}), "'yesterday' is not an ISO 8601 time"),
        (atif({"metrics": {"cost_usd": float("nan")}}), r"steps\[0\].metrics.cost_usd"),
        (atif({"step_id": 2}), "1 was expected"),
        (atif({}, continued_trajectory_ref="given"), "circle"),
        (atif({}, extra={"workbench": {"format": 2}}), "newer Horizon Workbench"),
        (atif({"extra": "X"}).replace('"X"', "[" * 150 + "]" * 150), "nested more than 100"),
        (f'{SAID}{{"type": \n{SAID}', "line 2, column"),
        (f'{SAID}{{"type": "user",}}\n', "line 2, column"),
        (f"{SAID}[]\n", "line 2: a JSON object"),
        (f'{SAID}{{"type": "assistant", "message": {{"content": 7}}}}', "line 2, at message.content"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_file_is_refused_by_name_and_place_and_leaves_nothing(desk, bring, text, cause):
    (path := desk.root / "given").write_text(text)
    with pytest.raises(BadInput, match=cause) as refusal:
        bring(path)
    assert str(path) in str(refusal.value) and desk.workbench.runs() == [] and list(desk.home.runs.glob("*")) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_last_line_torn_inside_a_character_is_skipped_with_a_warning(desk, bring, encoding):
    whole = f"{SAID}\n{SAID[: SAID.index('é') + 1]}".replace("\n", "\r\n").encode(encoding)
    (path := desk.root / "torn.jsonl").write_bytes(whole[:-1])
    run = bring(path)
    assert run.summary().title == "Hello, café"
    assert run.state().imported.warnings == ("Line 3 of torn.jsonl is torn, and was skipped.",)


def test_only_a_log_is_taken_for_torn_so_a_task_keeps_its_last_letter(desk):
    (path := desk.root / "task.md").write_bytes("Open the café".encode("cp1252"))
    assert Source(path).text(path) == "Open the café"


def test_a_last_line_may_be_torn_anywhere(desk):
    line, path = json.dumps({"a": [True, None, -1.5e-7, {"b": '😀 "}'}], "c": False}), desk.root / "torn.jsonl"
    for end in range(1, len(line)):
        path.write_text(SAID + line[:end])
        source = Source(path)
        assert (len(list(source.lines(path))), len(source.warnings)) == (1, 1), line[:end]


def test_no_path_or_link_leads_out_of_the_imported_folder(desk, bring):
    (outside := desk.root / "private.json").write_text(atif({"message": "PRIVATE"}))
    (picture := desk.root / "private.png").write_bytes(b"\x89PNG PRIVATE")
    (desk.workspace / "link.json").symlink_to(outside)
    references = [{"trajectory_path": name} for name in ("../private.json", str(outside), "link.json")]
    step = {
        "message": [{"type": "image", "source": {"path": str(picture)}}],
        "observation": {"results": [{"subagent_trajectory_ref": references}]},
    }
    (desk.workspace / "t.json").write_text(atif(step, continued_trajectory_ref="../private.json"))
    run = bring(desk.workspace / "t.json")
    assert "PRIVATE" not in str(list(run.log.records())) and events(run, "message_imported") == []
    assert sum("outside the imported folder" in warning for warning in run.state().imported.warnings) == 4


def test_secrets_reach_neither_the_log_nor_the_stored_output(desk, bring):
    token = "ghp_" + "a1" * 18
    call = {"tool_call_id": "c", "function_name": "sh", "arguments": {"command": f"echo {KEY} \ud83d"}}
    output = f"{'x ' * 20_000}{token} {KEY}{' y' * 20_000}"
    step = {"tool_calls": [call], "observation": {"results": [{"source_call_id": "c", "content": output}]}}
    (path := desk.root / "t.json").write_text(atif({"source": "system", "message": KEY}, step))
    run = bring(path)
    stored = b"".join(stored_bytes(each) for each in desk.home.root.rglob("*") if each.is_file())
    assert KEY.encode() not in stored and token.encode() not in stored
    assert b"[key hidden] [key hidden] y" in run.objects.get(events(run, "tool_finished")[0].output_ref)


def test_an_import_that_is_called_off_leaves_no_run(desk, bring):
    def cancel(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        bring("lh", progress=cancel)
    assert desk.workbench.runs() == [] and list(desk.home.runs.iterdir()) == []

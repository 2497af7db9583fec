"""Legal ATIF of unusual shapes, and what a second export and import keep of it."""

import json

import pytest

from tests.exchange.importing.making.programs import DOT
from tests.support.runs import events
from workbench.client.exchanging.exporting import export_run

PICTURE = {"type": "image", "source": {"media_type": "image/png", "path": "dot.png"}}


def step(source, message, **more):
    return {"source": source, "message": message, **more}


def calling(output, **more):
    call = {"tool_call_id": "a", "function_name": "sh", "arguments": {"command": "ls café"}}
    results = [{"source_call_id": "a", "content": output}]
    return step("agent", "Looking.", tool_calls=[call], observation={"results": results}, **more)


@pytest.fixture
def of(desk, bring):
    def imported(*steps):
        numbered = [{"step_id": number, **each} for number, each in enumerate(steps, 1)]
        (desk.root / "dot.png").write_bytes(DOT)
        (path := desk.root / "given.json").write_text(json.dumps({"agent": {"name": "a"}, "steps": numbered}))
        return bring(path)

    return imported


@pytest.fixture
def again(desk, bring):
    return lambda run: bring(export_run(run, "atif", desk.root / f"{run.id}.json").path)


def test_copied_steps_whose_origin_is_in_no_file_are_shown_as_context(of):
    copied = {"is_copied_context": True}
    run = of(step("user", "Count.", **copied), calling("seven", **copied), step("agent", "Done."))
    (shown,) = events(run, "message_imported")
    assert run.summary().title == "Count." and len(events(run, "model_replied")) == 1
    assert shown.text == 'Looking.\nsh {"command": "ls café"}\nseven'


def test_an_image_in_the_system_step_is_kept(of):
    run = of(step("system", [{"type": "text", "text": "Like so:"}, PICTURE]), step("agent", "Yes."))
    assert [run.objects.get(image.ref) for image in events(run, "message_imported")[0].images] == [DOT]


@pytest.mark.parametrize("zero", ["0001-01-01T00:00:00Z", "1970-01-01T00:00:00+00:00"])
def test_a_zero_time_is_no_time(of, zero):
    run = of(step("user", "Go.", timestamp=zero), step("agent", "Gone.", timestamp="2025-01-01T00:00:00Z"))
    assert run.summary().created_at == 1735689600


def test_a_long_output_is_exported_whole(of, again):
    output = "x " * 20_000 + "MIDDLE" + " y" * 20_000
    back = again(of(step("user", "Go."), calling(output)))
    assert back.objects.get(events(back, "tool_finished")[0].output_ref).decode() == output


@pytest.mark.parametrize("path", ["atif", "claude/session.jsonl", "lh"])
def test_an_import_comes_back_from_its_export_with_its_messages_calls_and_usage(bring, again, path):
    def told(run):
        labels = [turn.label for turn in events(run, "turn_imported")]
        return events(run, "message_imported"), labels, len(events(run, "model_replied")), run.summary().usage_by_role

    run = bring(path)
    assert told(again(run)) == told(run)

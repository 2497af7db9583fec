"""Each format, on what the real programs wrote. In all of them, a model call counts 100 tokens in and 10 out."""

import json

import pytest

from tests.exchange.importing.conftest import FIXTURES
from tests.exchange.importing.making.programs import DOT, GOAL
from tests.support.runs import events
from workbench.client.history.context import context_sent
from workbench.core.errors import BadInput
from workbench.core.messages import Thinking

CODEX = min((FIXTURES / "codex").iterdir())


def outputs(run):
    return "\n".join(done.text for done in events(run, "tool_finished"))


def labels(run):
    return [turn.label for turn in events(run, "turn_imported") if turn.label]


def context(run):
    return "\n".join(part.text for part in context_sent(run, run.log.last_seq()).parts)


@pytest.mark.parametrize(
    ("path", "name", "calls", "usd", "rounds"),
    [
        ("claude/session.jsonl", "claude-code", 10, 0.00342, 2),
        ("claude-stream.jsonl", "claude-code", 6, 0.002052, 1),
        (CODEX, "codex", 9, None, 2),
        ("codex-stream.jsonl", "codex", 5, None, 1),
        ("lh", "lh-harness", 11, None, 4),
        ("atif/from-claude.json", "atif", 8, 0.002736, 4),
    ],
)
def test_a_format_is_detected_and_keeps_its_thinking_results_and_usage(bring, path, name, calls, usd, rounds):
    run = bring(path)
    summary = run.summary()
    assert (summary.status, summary.imported_from, summary.round) == ("imported", name, rounds)
    assert (summary.usage.input_tokens, summary.usage.output_tokens) == (100 * calls, 10 * calls)
    assert (summary.usage.cached_tokens, summary.usage.usd) == (40 * calls, usd)
    blocks = [block for reply in events(run, "model_replied") for block in reply.blocks]
    assert [block.text for block in blocks if isinstance(block, Thinking)] == ["It needs an accent."]
    assert "MARK-42" in outputs(run) and "No files" in summary.answer
    assert run.state().imported.warnings == () and run.debugger.replay().diverged_at is None


@pytest.mark.parametrize("path", ["claude/session.jsonl", CODEX])
def test_a_session_keeps_its_goal_failures_images_and_sub_agent(bring, path):
    run = bring(path)
    assert (run.summary().title, run.summary().workspace) == (GOAL, "/home/user/project")
    finished = events(run, "tool_finished")
    assert [(done.subject, done.exit_code) for done in finished if done.outcome != "ok"] == [("ls missing", 2)]
    assert [run.objects.get(image.ref) for done in finished for image in done.images] == [DOT]
    assert "SUB-7" in outputs(run) and labels(run)[1:] == ["Back in the main agent"]
    assert "MARK-42" in context(run) and "SUB-7" not in context(run) and context(run).count("Now count its") == 1


def test_a_sub_agent_whose_file_is_missing_is_named(bring, sample):
    folder = sample("claude")
    next(folder.glob("session/subagents/*")).unlink()
    run = bring(folder)
    assert "sub-agent" in run.state().imported.warnings[0] and "SUB-7" not in outputs(run)


def test_a_session_that_went_on_after_its_last_total_has_no_known_cost(bring, sample):
    path = sample("claude") / "session.jsonl"
    lines = path.read_text().splitlines()
    path.write_text(
        "\n".join(lines[: max(n for n, line in enumerate(lines) if '"wc -l' in line and '"usage"' in line) + 1])
    )
    run = bring(path)
    assert run.summary().usage.usd is None and events(run, "tool_finished")[-1].outcome == "unknown"
    assert "No result for 1 tool call" in run.summary().answer


def test_atif_brings_sub_agents_continuations_and_images_and_counts_each_call_once(bring):
    run = bring("atif")
    assert labels(run) == ["Sub-agent: eye", "Sub-agent: critic", "Continued in trajectory.cont-1.json"]
    assert (run.summary().usage.input_tokens, run.summary().usage.usd) == (500, 1.25)
    said = [message for message in events(run, "message_imported") if message.voice == "user"]
    assert [message.text.split("\n")[0] for message in said] == ["Name the colour.", "Go on."]
    assert run.objects.get(said[0].images[0].ref) == DOT
    assert events(run, "tool_finished")[-1].text == "One screen." and "Audio is not" in run.summary().answer


def test_every_version_of_atif_is_read_and_a_later_one_is_refused(bring, sample):
    path = sample("atif") / "helper.json"
    document = json.loads(path.read_text())
    for minor in range(9):
        path.write_text(json.dumps(document | {"schema_version": f"ATIF-v1.{minor}"}))
        assert bring(path).summary().title == "Judge."
    path.write_text(json.dumps(document | {"schema_version": "ATIF-v1.9"}))
    with pytest.raises(BadInput, match=r"helper.json, at schema_version: ATIF-v1.9"):
        bring(path)

import asyncio
import time

import pytest

from tests.support.model_server import PROVIDERS, Fault
from tests.support.runs import Script, events, until
from workbench.client import ModelSpec
from workbench.client.describe import countdown
from workbench.core.commands import Pause, Resume, Stop
from workbench.engine import model_calls

TRANSIENT = [Fault(429), Fault(500), Fault(502), Fault(503), Fault(529)]
TRANSIENT += [Fault(kind=kind) for kind in ("drop", "cut", "reset", "error", "stall")]


def failing(*faults):
    script, left = Script(), list(faults)
    script.before = lambda seen: left.pop(0) if left else None
    return script


@pytest.fixture
def hurried(monkeypatch):
    monkeypatch.setattr(model_calls, "LONGEST_BACKOFF", 0.01)


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_every_transient_fault_is_waited_out_and_leaves_no_trace_in_the_request(desk, monkeypatch, provider):
    script, usual = failing(*TRANSIENT), model_calls.LONGEST_SILENCE
    faults = script.before

    def before(seen):  # only the one that stalls is not given the usual patience
        fault = faults(seen)
        if fault and fault.kind == "stall":
            monkeypatch.setattr(model_calls, "LONGEST_SILENCE", 0.1)
        return fault

    def backoff(*_):
        monkeypatch.setattr(model_calls, "LONGEST_SILENCE", usual)
        return 0

    monkeypatch.setattr(model_calls, "backoff", backoff)
    script.before = before
    run = await desk.play(script, provider)

    assert run.state().status == "verified"
    assert [event.problem for event in events(run, "model_failed")] == ["transient"] * 10
    assert (len(desk.seen("manager")), len({seen.text for seen in desk.seen("manager")})) == (11, 1)
    assert events(run, "run_held") == []


async def test_no_request_is_made_before_the_time_that_retry_after_names(desk):
    run = await desk.play(failing(Fault(429, retry_after=0.3), Fault(529, retry_after=0.2)))

    records = list(run.log.records(kinds=["model_requested", "model_failed"]))
    for asked, failed, again, wait in ((*records[0:3], 0.3), (*records[2:5], 0.2)):
        assert asked.at + wait <= failed.event.retry_at <= min(failed.at + wait * 1.1, again.at)


def test_backoff_is_jittered_doubles_and_has_a_ceiling_however_long_it_lasts():
    for failures, most in ((0, 1), (1, 2), (4, 16), (7, 120), (100_000, 120)):
        waits = {model_calls.backoff(failures, None) for _ in range(50)}
        assert len(waits) > 40 and most / 2 <= min(waits) and max(waits) <= most


@pytest.mark.parametrize(("command", "outcome"), [(Pause(), ("waiting", "paused")), (Stop(), ("stopped", None))])
async def test_a_long_wait_shows_its_countdown_and_yields_to_the_person(desk, command, outcome):
    run = desk.workbench.create(desk.spec(failing(Fault(429, "Slow down", retry_after=3600))))
    working = asyncio.create_task(desk.go_on(run))

    retry_at = await asyncio.to_thread(until, lambda: desk.workbench.runs()[0].retry_at)
    summary = run.summary()
    assert (summary.status, summary.retry_at, "Slow down" in summary.detail) == ("running", retry_at, True)
    assert 3400 < retry_at - time.time() <= 3605 and "42" in countdown(summary, retry_at - 42)

    run.link.control.send(run.id, command.model_dump_json())
    await working
    summary = run.summary()
    assert (summary.status, summary.reason, summary.retry_at, len(desk.server.requests)) == (*outcome, None, 1)


async def test_the_fallback_stands_in_after_three_failures_and_the_next_turn_tries_the_first_model_again(desk, hurried):
    script = Script()
    script.before = lambda seen: Fault(529) if seen.role == "manager" and seen.wire == "anthropic" else None
    spare = ModelSpec("openai-chat:other-model", desk.serve(script).base_url("openai-chat"))

    run = await desk.play(script, "anthropic", fallback=spare)

    assert run.state().status == "verified"
    first, second = "anthropic:test-model", "openai-chat:other-model"
    assert [event.model for event in events(run, "model_requested")] == [first] * 3 + [second] + [first] * 2


@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize(
    ("fault", "mend"),
    [
        (Fault(401, "Invalid API key"), "Mend the key"),
        (Fault(429, "You exceeded your current quota", "insufficient_quota"), "Add credit"),
    ],
)
async def test_a_bad_key_or_a_spent_quota_waits_after_one_request_and_resumes(desk, provider, fault, mend):
    run = await desk.play(failing(fault), provider)

    summary = run.summary()
    assert (summary.status, summary.reason, len(desk.server.requests)) == ("waiting", "provider", 1)
    assert fault.message in summary.detail and mend in summary.detail
    assert summary.usage.input_tokens == 0

    await desk.go_on(run, Resume())
    assert run.state().status == "verified"

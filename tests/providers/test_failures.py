import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.providers.line import KEY, Line, only
from tests.support.model_server import Fault, Raw, Say
from tests.support.wire_chat import chunk

PROBLEMS = {
    "transient": (408, 409, 429, 500, 502, 503, 504, 529),
    "auth": (401, 403),
    "quota": (402,),
    "context": (413,),
    "rejected": (400, 404, 422),
}


async def test_each_status_has_its_problem_and_is_tried_once(line: Line):
    server = line.server.base_url("anthropic").removeprefix("http://")
    for problem, statuses in PROBLEMS.items():
        for status in statuses:
            line.server.requests.clear()
            error = await line.failure(Fault(status, "Some cause."))
            assert (error.problem, error.billed, len(line.server.requests)) == (problem, False, 1), status
            assert server in str(error) and str(error).endswith(f"(HTTP {status}): Some cause.")


async def test_the_wait_is_read_in_every_form(line: Line):
    async def wait(message: str = "Slow down.", **fault: object) -> float | None:
        return (await line.failure(Fault(429, message, **fault))).retry_after

    assert await wait(retry_after=7) == 7
    assert await wait(retry_after=2, headers={"retry-after-ms": "1500"}) == 1.5
    assert 50 < await wait(retry_after=format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)) <= 60
    assert await wait(retry_after="Wed, 21 Oct 2015 07:28:00 GMT") == 0
    assert await wait("Please try again in 1m2.5s.") == 62.5
    assert await wait("Please try again in 250ms.") == 0.25
    assert [await wait(retry_after=junk) for junk in (None, "soon", "nan", "inf")] == [None] * 4


@pytest.mark.parametrize(
    ("kind", "cause"), [("drop", "broke"), ("reset", "broke"), ("cut", "was cut off"), ("error", "Overloaded")]
)
async def test_a_reply_that_breaks_off_is_transient_and_may_be_billed(line: Line, kind: str, cause: str):
    error = await line.failure(Fault(529, "Overloaded", kind=kind), Say("Back."))
    assert (error.problem, error.billed, len(line.server.requests)) == ("transient", True, 1)
    assert cause in str(error)
    assert (await line.ask()).blocks[0].text == "Back."


async def test_silence_ends_at_the_read_timeout_before_or_after_the_first_byte(line: Line):
    line.configure(read_timeout=0.3)
    after = await line.failure(Fault(kind="stall"))
    line.server.answer = lambda _: line.server.closing.wait() and Fault(kind="drop")
    for error in (after, await line.failure()):
        assert (error.problem, error.billed) == ("transient", True)
        assert str(error).endswith("sent nothing for 0.3 s.")


async def test_a_server_that_is_down_is_transient_and_costs_nothing(line: Line):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        line.configure(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        error = await line.failure()
    assert (error.problem, error.billed) == ("transient", False)
    assert "cannot be reached" in str(error)


async def test_a_lasting_error_in_mid_stream_is_not_waited_out(line: Line):
    assert (await line.failure(Fault(400, "Not allowed.", kind="error"))).problem == "rejected"
    assert (await line.failure(Fault(401, "Revoked.", kind="error"))).problem == "auth"
    assert (await line.failure(Fault(429, "No more.", "insufficient_quota", kind="error"))).problem == "quota"


async def test_an_error_that_opens_a_200_is_classified_and_costs_nothing(line: Line):
    full = '{"code": 400, "message": "the request exceeds the available context size", "n_ctx": 8192}'
    for answer, problem in (
        (Raw([f"error: {full}"]), "context"),
        (Raw([{"error": {"code": 429, "message": "Busy upstream."}}]), "transient"),
        (Raw([{"type": "error", "code": "rate_limit_exceeded", "message": "Slow down."}]), "transient"),
        (Raw({"error": {"code": 402, "message": "Pay."}}), "quota"),
        (Raw({"error": "model runner has unexpectedly stopped"}), "transient"),
        (Raw("<!doctype html><title>Welcome</title>"), "rejected"),
        (Raw({"status": "ok"}), "rejected"),
    ):
        error = await line.failure(answer)
        assert (error.problem, error.billed) == (problem, False), answer
        assert error.context_window == (8192 if problem == "context" else None)


async def test_an_empty_or_garbled_body_is_transient(line: Line):
    for answer in (Raw([]), Raw(["data: [DONE]"]), Raw(['data: {"choi']), Raw('{"choices": [')):
        assert (await line.failure(answer)).problem == "transient", answer


@only("openai-chat")
async def test_a_finish_reason_of_error_is_transient(line: Line):
    error = await line.failure(Raw([chunk({"content": "So"}), chunk({}, "error"), "data: [DONE]"]))
    assert (error.problem, error.billed) == ("transient", True)


async def test_a_proxys_error_page_is_not_quoted(line: Line):
    error = await line.failure(Raw("<html><body>nginx</body></html>", status=502))
    assert str(error).endswith("failed (HTTP 502): Bad Gateway")


@pytest.mark.parametrize("kind", ["status", "error"])
async def test_a_server_that_cannot_parse_its_models_call_gives_a_rejected_reply(line: Line, kind: str):
    reply = await line.get(Fault(500, "Failed to parse input at pos 12: <tool_call>{", kind=kind))
    assert (reply.stop, reply.usage, len(line.server.requests)) == ("rejected", None, 1)


async def test_no_message_holds_the_key(line: Line):
    for fault in (Fault(401, f"Wrong: {KEY}"), Fault(500, f"{'x' * 590}{KEY}"), Fault(message=KEY, kind="error")):
        error = await line.failure(fault)
        assert KEY[:8] not in str(error)
        assert error.__cause__ is None

import json
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support.runs import Script, events, until
from tests.survival.processes import kill, service
from workbench.client.processes import background, webhook
from workbench.service.webhook import MOST_BYTES, PER_MINUTE

SLEEP = [("sleep", {"until": "2199-01-01T00:00:00Z", "reason": "Nothing to do."})]


def post(address, token, body=b"Hello.", method="POST", key=None):
    url, headers = urlsplit(address), {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
    with closing(HTTPConnection(url.netloc, timeout=30)) as connection:
        connection.request(method, url.path, body, headers)
        response = connection.getresponse()
        return response.status, json.load(response), response.headers


async def test_an_event_that_the_webhook_accepted_outlasts_a_crash_and_is_logged_once(desk):
    run = await desk.play(Script(SLEEP, SLEEP))
    assert desk.cli_json("service", "webhook") == {"enabled": False, "address": None}
    address = desk.cli_json("service", "webhook", "on")["address"] + run.id
    token = desk.cli("service", "webhook", "token").stdout.strip()
    assert desk.home.webhook_token.stat().st_mode & 0o077 == 0 and token not in desk.home.settings.read_text()
    listening = psutil.Process(background.status(desk.workbench).pid).net_connections()
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]

    assert post(address, token, "Größe 42".encode(), key="order-1")[:2] == (202, {"queued": True})
    kill(service(desk))
    assert background.start_if_needed(desk.workbench) and background.status(desk.workbench).webhook
    assert post(address, token, "Größe 42".encode(), key="order-1")[:2] == (200, {"queued": False})
    until(lambda: len(events(run, "sleep_began")) == 2)
    records = run.log.records(kinds=["wake_received"])
    assert [(r.author, r.event.source, r.event.text) for r in records] == [("outside", "webhook", "Größe 42")]

    new = webhook.rotate_token(desk.workbench)
    run.stop()
    assert [post(address, each)[0] for each in (token, new)] == [401, 409]
    webhook.turn_off(desk.workbench)
    with pytest.raises(ConnectionRefusedError):
        post(address, new)


def test_the_webhook_says_why_it_refuses(desk):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = desk.cli("service", "webhook", "on", "--port", taken.getsockname()[1])
    assert refused.returncode == 2 and "already in use" in refused.stderr and not webhook.is_on(desk.workbench)
    run = desk.workbench.create(desk.spec(Script()))
    base, token = webhook.turn_on(desk.workbench), webhook.token(desk.workbench)
    address = base + run.id
    for status, words, request in (
        (401, "Bearer", (address, "")),
        (404, "no run", (base + "nobody", token)),
        (405, "POST", (address, token, None, "GET")),
        (400, "empty", (address, token, b" \n")),
        (400, "UTF-8", (address, token, b"\xff")),
        (413, "bytes", (address, token, b"x" * (MOST_BYTES + 1))),
        (413, "bytes", (address, token, iter([b"x" * MOST_BYTES] * 2))),
    ):
        got, answer, _ = post(*request)
        assert got == status and words in answer["error"]
    answers = (post(address, token, b"") for _ in range(5 * PER_MINUTE))
    assert int(next(headers for status, _, headers in answers if status == 429)["Retry-After"]) >= 1
    assert background.status(desk.workbench).pending_events == 0

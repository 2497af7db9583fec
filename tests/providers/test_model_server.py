"""Other tests rely on the loopback server to refuse bad histories, so that is proved here."""

import copy
import json

import httpx2
import pytest

from tests.providers.line import GO, SHELL, Line
from tests.support.model_server import ModelServer, Say
from workbench.core.messages import ToolMessage

PATHS = {"anthropic": "/v1/messages", "openai": "/responses", "openai-chat": "/chat/completions"}


async def test_the_server_refuses_what_the_services_refuse(line: Line):
    reply = line.logged(await line.get(Say("Looking.", "A thought.", [("shell", {})] * 2, ids=["first", "second"])))
    await line.ask(GO, reply, ToolMessage("first", "1"), ToolMessage("second", "2"))
    good = line.last.text
    unanswered = copy.deepcopy(line.last.body)
    history = unanswered.get("messages") or unanswered["input"]
    (history[-1]["content"] if line.provider == "anthropic" else history).pop()
    bad = [json.dumps(unanswered), good.replace("second", "first"), good.replace("Go.", " ")]
    if line.provider != "openai-chat":
        unsigned = good.replace('"signature"', '"x"').replace('"encrypted_content"', '"x"')
        bad += [good.replace("A thought.", "Another."), unsigned]
    with ModelServer(lambda _: Say("Fine.")) as server, httpx2.Client(trust_env=False) as client:
        url = server.base_url(line.provider) + PATHS[line.provider]
        statuses = [client.post(url, content=body).status_code for body in (good, *bad)]
    assert statuses == [200] + [400] * len(bad)
    assert (len(server.requests), len(server.refused)) == (1, len(bad))


async def test_the_role_is_told_from_the_tools(line: Line):
    for name in ("assign", "report", "verdict", "shell"):
        await line.ask(tools=(SHELL.model_copy(update={"name": name}),))
    assert [seen.role for seen in line.server.requests] == ["manager", "executor", "auditor", "prose"]


async def test_a_script_that_raises_fails_its_test():
    with pytest.raises(ZeroDivisionError), ModelServer(lambda _: 1 / 0) as server:
        line = Line("openai-chat", server)
        assert (await line.failure()).problem == "rejected"
        await line.model.close()

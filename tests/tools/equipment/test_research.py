"""Fetching and searching, on loopback."""

import itertools
import json
import time
from decimal import Decimal

import pytest

from tests.support.model_server import Fault, Raw
from tests.support.runs import KEY, Round, Script, events
from tests.tools.equipment.helpers import kept_anywhere, replays, results, site
from workbench.client import ModelSpec
from workbench.client.history.context import context_sent
from workbench.client.setup.research import WebSearch
from workbench.core.commands import Caps, Resume
from workbench.core.config import Limits
from workbench.core.errors import BadInput
from workbench.core.messages import ToolCall
from workbench.core.money import NANO, Price
from workbench.core.policy.judge import Setting, judge_call
from workbench.core.policy.rules import Rule, check_pattern
from workbench.core.text import UNTRUSTED
from workbench.tools.web import fetching

HTML = f"""<html><head><meta charset="windows-1252"><title>Café [c9]</title><script>NOISE</script></head><body>
<nav>NOISE</nav><h1>Prices</h1><p>Tea costs <a href="tea">four</a> coins, says {KEY}.
{"<p>Filler words. " * 1500}<p>The café shuts at nine.</body>""".encode("cp1252")
STREAM = b"BT /F1 12 Tf 20 100 Td (Rain fell on Tuesday.) Tj ET"
PDF = b"""%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R
/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length %d>> stream
%s
endstream endobj
trailer <</Root 1 0 R>>
startxref
0
%%%%EOF""" % (len(STREAM), STREAM)
SEARCH = "web_search", {"query": "price of tea"}


def fetch(url, **more):
    return "web_fetch", {"url": url, **more}


async def test_pages_are_stored_as_text_and_the_auditor_reads_them_as_they_were(desk, cli):
    pages = {"/a/prices": (200, {"Content-Type": "text/html"}, HTML), "/paper": (200, {}, PDF)}
    pages["/old"] = 301, {"Location": "/a/prices"}, b""
    with site(pages) as (base, asked):
        steps = [fetch(f"{base}/old#top"), fetch(f"{base}/a/prices", offset=20_000), fetch(f"{base}/paper")]
        looks = [{"url": f"{base}/old", "find": "tea costs FOUR coins"}, {"url": f"{base}/invented"}]
        script = Script(Round(steps, looks=[("read_page", each) for each in looks]))
        run = await desk.play(script)

    start, end, paper = results(run)
    assert start.text.startswith(f"{UNTRUSTED}\n{base}/a/prices (fetched {time.strftime('%Y', time.gmtime())}")
    assert f"# Prices\n\nTea costs [four]({base}/a/tea) coins, says [key hidden]." in start.text
    assert "NOISE" not in start.text and "Go on with offset=9000" in start.text
    assert "The café shuts at nine." in end.text and "[Page 1]\nRain fell on Tuesday." in paper.text
    assert [path for path, _ in asked] == ["/old", "/a/prices", "/paper"]
    audit = desk.seen("auditor")[0]
    assert "Check each citation" in audit.opening and f"{base}/paper (fetched" in audit.opening
    assert "web_fetch" not in audit.tools and "[c9]" not in audit.opening
    found, invented = results(run, "auditor")[:2]
    assert "Tea costs" in found.text and "never fetched" in invented.text
    assert run.summary().status == "verified" and replays(run) and not kept_anywhere(desk, KEY)
    desk.workbench.delete(desk.workbench.create(desk.spec(Script())).id)
    assert len(cli("pages", run.id).splitlines()) == 2 and "Rain fell" in cli("pages", run.id, f"{base}/paper")


async def test_a_fetch_keeps_to_its_bounds_to_the_rules_and_to_the_network_switch(desk, monkeypatch):
    def trickle():
        while True:
            time.sleep(0.05)
            yield b"."

    monkeypatch.setattr(fetching, "SECONDS", 2.0)
    monkeypatch.setattr(fetching, "MOST_BYTES", 1 << 20)
    pages = {"/endless": (200, {}, lambda: itertools.repeat(b"x" * 65536)), "/slow": (200, {}, trickle)}
    pages |= {"/binary": (200, {}, bytes(range(256))), "/loop": (302, {"Location": "/loop"}, b"")}
    pages["/torn"] = 200, {}, b"%PDF-1.4 and nothing more"
    with site(pages) as (base, asked):
        other = base.replace("127.0.0.1", "LocalHost")
        pages["/away"] = 302, {"Location": f"{other}/denied"}, b""
        expected = {
            f"{base}/endless": "larger than",
            f"{base}/slow": "did not finish",
            f"{base}/binary": "not text",
            f"{base}/torn": "PDF cannot be read",
            f"{base}/loop": "without end",
            f"{base}/missing": "404",
            f"{base}/away": "another host",
            f"{other}/denied": "deny rule `web_fetch:localhost`",
            f"file://{desk.root}/x": "http://",
        }
        rules = [Rule(effect="deny", pattern="web_fetch:localhost")]
        run = await desk.play(Script(Round(list(map(fetch, expected)))), rules=rules)
        offline = await desk.play(Script(Round([fetch(f"{base}/denied")])), network=False)

    for result, words in zip(results(run), expected.values(), strict=True):
        assert result.outcome != "ok" and words in result.text
    assert "/denied" not in dict(asked) and not run.state().pages
    assert results(offline)[0].outcome == "invalid" and "web_fetch" not in desk.seen("executor")[0].tools
    with pytest.raises(BadInput, match="no scheme, port or path"):
        check_pattern("web_fetch:https://example.org/a")


async def test_a_configured_service_searches_and_its_key_is_kept_nowhere(desk, cli):
    hit = {"title": "Tea &amp; coins", "url": "http://127.0.0.1/tea"}
    answers = {
        "/search": {"results": [{**hit, "content": "Four."}]},
        "/res/v1/web/search": {"web": {"results": [{**hit, "description": "<strong>Four</strong>."}]}},
    }
    key = desk.workbench.link.environ["BRAVE_API_KEY"] = "BSA-0123456789abcdef"
    with site({path: (200, {}, json.dumps(body).encode()) for path, body in answers.items()}) as (base, asked):
        for service in ("searxng", "brave"):
            cli("web-search", service, base)
            run = await desk.play(Script(Round([SEARCH])))
            assert results(run)[0].text == f"{UNTRUSTED}\n1. Tea & coins\nhttp://127.0.0.1/tea\nFour."

    assert "q=price+of+tea" in asked[0][0] and key not in str(asked[0])
    assert asked[1][1]["X-Subscription-Token"] == key and not kept_anywhere(desk, key)
    with pytest.raises(BadInput, match="needs the address"):
        WebSearch(desk.workbench).set("searxng")


SOURCE = {"url": "http://127.0.0.1/tea", "title": "Tea"}
USAGE = {"input_tokens": 1000, "output_tokens": 100}
FOUND = {
    "anthropic": {
        "content": [
            {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "tea"}},
            {"type": "web_search_tool_result", "content": [{"type": "web_search_result", **SOURCE}]},
            {"type": "text", "text": "Four coins."},
        ],
        "usage": {**USAGE, "server_tool_use": {"web_search_requests": 1}},
    },
    "openai": {
        "output": [
            {"type": "web_search_call", "id": "s1", "status": "completed"},
            {
                "type": "message",
                "content": [{"text": "Four coins.", "annotations": [{"type": "url_citation", **SOURCE}]}],
            },
        ],
        "usage": USAGE,
    },
}


@pytest.mark.parametrize("provider", FOUND)
async def test_the_providers_own_search_is_reserved_for_and_counted(desk, provider):
    WebSearch(desk.workbench).set("provider")
    answers = [Raw(FOUND[provider]), Fault(400, "Web search is not enabled.")]
    script = Script(Round([SEARCH, ("web_search", {}), SEARCH]))
    script.before = lambda seen: answers.pop(0) if seen.role == "prose" else None
    model = ModelSpec(price=Price(input=Decimal(1), output=Decimal(1), cached=Decimal(1)))
    run = await desk.play(script, provider, model=model, limits=Limits(max_nano_usd=NANO * 7 // 100))
    assert run.summary().reason == "budget" and len(answers) == 2

    await desk.go_on(run, Resume(caps=Caps(max_nano_usd=NANO)))

    found, wrong, refused = results(run)
    assert "http://127.0.0.1/tea Tea" in found.text and found.text.endswith("Four coins.")
    assert (wrong.outcome, refused.outcome) == ("invalid", "error") and "not enabled" in refused.text
    assert desk.seen("prose")[0].body["tools"][0]["type"].startswith("web_search")
    (paid,) = (event for event in events(run, "model_replied") if event.purpose == "search")
    assert paid.nano_usd == NANO // 100 + 1100 * 1000
    asking = next(r for r in run.log.records(kinds=["model_requested"]) if r.event.purpose == "search")
    assert context_sent(run, asking.seq).request.messages[0].text == "price of tea"
    assert run.summary().status == "verified" and replays(run)


@pytest.mark.parametrize("url", ["https://me@example.org/", "http://%65xample.org", "example.org/?back=http://a.test"])
def test_a_rule_against_a_host_holds_however_the_address_is_spelled(url):
    setting = Setting("full", (Rule(effect="deny", pattern="web_fetch:example.org"),), "/w")
    call = ToolCall(id="", name="mcp__any__open", arguments={"url": url})
    assert judge_call(setting, "executor", call, False).effect == "deny"

"""The ACP client, against a scripted stand-in for a command that the person names."""

import pytest

from tests.agents.acp_steps import (
    HELLO,
    OPEN,
    OPTIONS,
    PROMPT,
    START,
    announce,
    ask,
    choices,
    diff,
    end,
    progress,
    say,
    text,
    update,
)
from tests.agents.installed import calls, processes
from tests.agents.stand_ins import Witness, converse, heard, install
from tests.support.runs import Round, Script
from workbench.agents import registry
from workbench.api.model import ModelError
from workbench.client import ModelSpec
from workbench.core.errors import BadInput

NAME = "acp:mine --stdio"
MODELS = {"id": "m", "name": "Model", "category": "model", "type": "select", "currentValue": "small"}
MODELS["options"] = [{"value": name, "name": name} for name in ("small", "large")]


async def test_its_words_calls_and_usage_are_translated_and_it_is_never_allowed_always(desk):
    steps = [
        *START,
        say("Hmm", "thought"),
        say("Hel"),
        announce("1", "Run", "execute", status="pending", rawInput={"command": ["bash", "-lc", "make"], "cwd": "sub"}),
        ask("1"),
        ask("1"),
        progress("1", content=text("BROKEN"), rawOutput={"exit_code": 2}),
        ask("2", title="workbench_report", kind="execute", rawInput={"command": "forbidden"}),
        progress("2", "failed"),
        ask("3", title="Edit", kind="edit", content=diff("a", "1\n", "2\n") + diff("b", None, "3\n")),
        progress("3"),
        ask("4", OPTIONS[:1], title="Remove", kind="delete", locations=[{"path": f"{desk.workspace}/c"}]),
        progress("4", "failed"),
        announce("1", "Find", "search", status="in_progress", rawInput={"pattern": "x"}),
        say("lo"),
        ask("5", title="mcp__workbench__report", kind="other"),
        progress("5"),
        progress("1", rawOutput="FOUND"),
        announce("6", "Never made", "execute", status="pending"),
        update("usage_update", used=1, size=2, cost={"amount": 0.25, "currency": "USD"}),
        end(100, 10, cachedReadTokens=50, totalTokens=160),
        PROMPT,
        end(300, 30),
    ]
    install(desk, "mine", steps)
    witness = await converse(desk, NAME, Witness("/usr/bin is the result"))

    assert witness.said == {"text": "Hello", "thinking": "Hmm"}
    assert witness.story == [
        *(("ask", "shell"), ("error", "shell"), ("ask", "shell"), ("ask", "edit"), ("ok", "edit")),
        *(("ask", "delete"), ("error", "delete"), ("began", "agent_search"), ("ok", "agent_search")),
    ]
    make, _, edit, delete, search = witness.calls
    assert make.arguments == {"command": "cd sub && make"} and make.id != search.id
    assert (witness.results[0].text, witness.results[0].exit_code, witness.results[-1].text) == ("BROKEN", 2, "FOUND")
    assert (edit.writes, delete.writes, search.changes) == (("a", "b"), ("c",), False) and "-1\n+2\n" in edit.preview
    assert witness.totals[1:] == [(150, 50, 10, 250_000_000), (300, 0, 30, 250_000_000)]
    sent = heard(desk, "mine")
    assert choices(sent) == ["allow_once", "allow_once", "reject_once", "allow_once", "cancelled", "allow_once"]
    prompts = [each["params"]["prompt"][0]["text"] for each in sent if each.get("method") == "session/prompt"]
    assert prompts == ["SYSTEM\n\nBRIEF", "Result:\n/usr/bin is the result"]


async def test_a_model_is_chosen_from_those_that_it_offers(desk):
    opened = [*OPEN[:-1], ("answer", {"sessionId": "s", "configOptions": [MODELS]})]
    install(
        desk, "mine", [*opened, ("take", "session/set_config_option"), ("answer", {"configOptions": []}), PROMPT, end()]
    )
    await converse(desk, NAME, model="large")
    assert heard(desk, "mine")[2]["params"]["value"] == "large"
    with pytest.raises(ModelError, match="It offers: small, large"):
        await converse(desk, NAME, model="huge")


async def test_a_reply_that_goes_on_after_the_answer_is_cancelled_so_that_its_usage_comes(desk, monkeypatch):
    class Answered(Witness):
        async def over(self):
            pass

    monkeypatch.setattr("workbench.agents.acp.client._CLOSING_SECONDS", 0.01)
    install(desk, "mine", [*START, ("hear", "session/cancel"), end(100, 10)])
    assert (await converse(desk, NAME, Answered())).totals == [(100, 0, 10, None)]


@pytest.mark.parametrize(
    ("steps", "problem", "words"),
    [
        ([("run", "echo Usage: mine"), ("exit", "BAD FLAG")], "rejected", "did not start.*BAD FLAG.*Name a command"),
        ([HELLO[0], ("answer", {"protocolVersion": 7})], "rejected", "version 7 of the protocol"),
        ([HELLO[0], ("refuse", -32601, "Method not found")], "rejected", "did not understand.*Name a command"),
        ([*OPEN[:-1], ("answer", {})], "rejected", r"broke the protocol \(sessionId"),
        ([*OPEN[:-1], ("refuse", -32000, "WHO ARE YOU")], "auth", "WHO ARE YOU.*Log in"),
        ([*START, ("refuse", -32603, "Internal error: Overloaded")], "transient", "Overloaded"),
        ([*START, ("refuse", 429, "SLOW DOWN")], "transient", "SLOW DOWN"),
    ],
)
async def test_a_failure_is_named_with_its_mend(desk, steps, problem, words):
    install(desk, "mine", steps)
    with pytest.raises(ModelError, match=words) as caught:
        await converse(desk, NAME)
    assert caught.value.problem == problem


async def test_a_crash_in_a_turn_tells_its_last_words_and_a_silent_start_ends(desk, monkeypatch):
    install(desk, "mine", [*START, ("exit", "OUT OF CHEESE")])
    with pytest.raises(ConnectionError, match=r"exit code 1.*OUT OF CHEESE"):
        await converse(desk, NAME)
    monkeypatch.setattr("workbench.agents.acp.client.START_SECONDS", 0.05)
    install(desk, "mine", [])
    with pytest.raises(ModelError, match="never answered"):
        await converse(desk, NAME)


async def test_a_probe_gives_the_version_and_a_command_that_cannot_start_is_refused(desk):
    install(desk, "mine", HELLO)
    assert (await registry.backend(NAME).probe(desk.environ)).version == "1.2.3"
    for name in ("hermes", "openclaw", "opencode", "gemini", "acp:absent"):
        probe = await registry.backend(name).probe(desk.environ | {"PATH": str(desk.root)})
        assert "not installed" in probe.problem and probe.mend == registry.backend(name).install
    with pytest.raises(BadInput, match="no closing quotation"):
        registry.backend("acp:mine 'x")


async def test_it_executes_a_round_in_the_sandbox_but_only_with_full_autonomy(desk):
    work = [
        announce("1", "Run", "execute", rawInput={"command": "touch a"}),
        ask("1"),
        ("run", "touch a"),
        progress("1"),
    ]
    install(desk, "mine", [*START, *work, ("serve", "", "report", {"summary": "CLAIM: done."}), end(7_000_000, 1)])
    script, agent = Script(Round(check="test -f a")), ModelSpec(f"agent:{NAME}")
    with pytest.raises(BadInput, match="asks for only some of its calls"):
        desk.workbench.create(desk.spec(script, executor=agent, autonomy="guarded"))
    run = await desk.go_on(desk.workbench.create(desk.spec(script, executor=agent)))

    assert run.summary().status == "verified" and run.summary().usage.input_tokens > 7_000_000
    assert [change.path for change in calls(run)[0].changes] == ["a"] and not processes(desk, run)

import pytest

from tests.support.looking import Cli, seqs
from tests.support.model_server import PROVIDERS, Say
from tests.support.runs import Round, Script, ask, shell, write
from workbench.client import ModelSpec
from workbench.client.history.context import context_sent, wire_body
from workbench.core import commands


@pytest.mark.parametrize("provider", PROVIDERS)
async def test_every_rebuilt_body_is_the_one_that_the_server_got(desk, provider):
    run = await desk.play(Script(ask("Which?"), Round([write("a.txt"), shell("cat a.txt; exit 1")])), provider)
    await desk.go_on(run, commands.Say(text="Be brief.", once=True))
    await desk.go_on(run, commands.AnswerQuestion(text="This one."))
    assert run.summary().status == "verified"
    rebuilt = [wire_body(run, context_sent(run, seq)) for seq in seqs(run, "model_requested")]
    assert rebuilt == [seen.body for seen in desk.server.requests]
    assert sum("Be brief." in str(body) for body in rebuilt) == 1


async def test_context_weighs_the_parts_and_says_what_changed(desk, monkeypatch, capsys):
    cli = Cli(desk, monkeypatch, capsys)
    run = await desk.play(Script(Round([shell("seq 500")])))
    first, second = seqs(run, "model_requested", role="executor")
    sent = cli.json("context", run.id, second + 1)
    (reply,) = run.log.after(second, 1)
    assert (sent["seq"], sent["previous"], sent["counted_by_provider"]) == (second, first, True)
    assert sum(part["estimated_tokens"] for part in sent["parts"]) == reply.event.usage.input_tokens
    assert [part["title"] for part in sent["parts"] if part["change"] != "same"] == [
        "Reply: shell",
        "Result: shell seq 500",
    ]
    assert cli.json("context", run.id, second, "--body") == sent["body"] == desk.seen("executor")[1].body

    words = cli.says("context", run.id, seqs(run, "model_requested", role="manager")[1])
    assert "The parts are estimates" in words and "changed  Briefing" in words and "+This is round 2" in words
    assert "499\n" in cli.says("context", run.id, second, "--full")
    assert "No model had been called" in cli.refuses("context", run.id, 1)


async def test_a_compacted_turn_is_rebuilt_too_and_shows_what_left_its_context(desk):
    script, left = Script(Round(check="true")), list(range(10))

    def talk(seen):
        if seen.role == "executor" and left:
            return Say("word " * 900, calls=[shell(f"seq {left.pop()} 600")])
        return None

    script.before = talk
    run = await desk.play(script, model=ModelSpec(context_window=16_000))
    calls = [context_sent(run, seq) for seq in seqs(run, "model_requested")]
    assert [wire_body(run, sent) for sent in calls] == [seen.body for seen in desk.server.requests]
    assert any(sent.intent.purpose == "summary" for sent in calls)
    assert any(
        part.title.startswith("Reply") for sent in calls if sent.intent.role == "executor" for part in sent.removed
    )

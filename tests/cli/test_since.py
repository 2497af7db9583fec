from tests.support.looking import Cli, seqs
from tests.support.runs import Round, Script, ask, shell, write
from workbench.client import ModelSpec
from workbench.client.history import recap
from workbench.core.money import Price


async def test_show_since_tells_what_was_verified_failed_broken_and_spent_after_an_event(desk, monkeypatch, capsys):
    script = Script(
        Round([write("a.txt")], check="test -f a.txt"),
        Round([shell("rm a.txt")], met=False),
        ask("Go on?"),
    )
    run = await desk.play(script, model=ModelSpec(price=Price(input=3, output=15, cached=1)))
    cli, (passed, failed) = Cli(desk, monkeypatch, capsys), seqs(run, "verdict_reached")

    whole = cli.json("show", run.id, "--since", 0)
    assert [(item["seq"], item["note"]) for item in whole["verified"]["latest"]] == [(passed, "no longer verified")]
    assert [item["seq"] for item in whole["failed"]["latest"]] == [failed]
    assert [item["seq"] for item in whole["broke"]["latest"]] == seqs(run, "fact_broken") != []
    assert (whole["usage"], whole["rounds"]) == (cli.json("show", run.id)["usage"], 3)
    assert [item["text"] for item in whole["needs_you"]] == ["Asks you a question: Go on?"]

    later = cli.json("show", run.id, "--since", passed)
    billed = [record.event.nano_usd for record in run.log.records(passed, kinds=["model_replied"])]
    assert (later["verified"]["total"], later["usage"]["usd"]) == (0, sum(billed) / 1e9)
    assert f"Failed: 1\n  event {failed:<7} Make part 2" in cli.says("show", run.id, "--since", passed)
    assert cli.json("show", run.id, "--since", 0, "--at", passed)["failed"]["total"] == 0

    quiet = cli.json("show", run.id, "--since", whole["last_seq"])
    assert (quiet["notable"], quiet["usage"]["usd"], len(quiet["needs_you"])) == (False, 0, 1)
    assert "--since: Run" in cli.refuses("show", run.id, "--since", "1m")
    assert "not a whole number" in cli.refuses("show", run.id, "--since", "yesterday")
    assert "is after --at" in cli.refuses("show", run.id, "--since", 5, "--at", 4)

    monkeypatch.setattr(recap, "MOST", 0)
    assert recap.recap(run, 0).verified == recap.Group(total=1)

import threading

from tests.support.runs import Round, Script, events, shell, until, write
from workbench.client import ModelSpec
from workbench.core.commands import Approve, Say, Unsay
from workbench.core.policy.rules import Rule

GATED = [Rule(effect="ask", pattern="write_file:gate*")]


async def test_guidance_is_in_every_later_call_until_withdrawn_and_once_is_once(desk):
    steps = [write("gate1"), shell("echo 1"), shell("echo 2")]
    run = await desk.play(Script(Round(steps), Round([write("gate2")])), rules=GATED)
    start = len(desk.server.requests)
    for command in (Say(text="Use tabs."), Say(text="Hurry.", once=True), Approve()):
        await desk.go_on(run, command)
    end = len(desk.server.requests)
    for command in (Unsay(guidance="s1"), Approve()):
        await desk.go_on(run, command)

    requests = desk.server.requests
    assert [n for n, seen in enumerate(requests) if "Use tabs." in seen.text] == list(range(start, end))
    assert [n for n, seen in enumerate(requests) if "Hurry." in seen.text] == [start]
    earlier, later = (seen.body["messages"] for seen in requests[start + 1 : start + 3])
    assert later[: len(earlier)] == earlier


async def test_guidance_outlives_compaction(desk):
    steps = [write("gate"), *(write(f"{n}.txt", f"{n} " * 900) for n in range(12))]
    script = Script(Round(steps))
    run = await desk.play(script, rules=GATED, model=ModelSpec(context_window=8000))
    start = len(desk.server.requests)
    await desk.go_on(run, Say(text="Use tabs."))
    script.before = lambda seen: setattr(script.rounds[0], "steps", []) if seen.role == "prose" else None
    await desk.go_on(run, Approve())

    assert events(run, "context_summarised") and run.summary().status == "verified"
    assert all("Use tabs." in seen.text for seen in desk.server.requests[start:])


def test_interrupting_guidance_cuts_the_call_short_and_its_reservation_is_charged(desk):
    script, go = Script(), threading.Event()
    script.before = lambda seen: None if "Turn left." in seen.text else go.wait(60) and None
    run = desk.start(script)
    until(lambda: desk.server.requests)
    run.say("Turn left.", interrupt=True)

    assert run.wait().status == "verified"
    go.set()
    assert events(run, "model_failed")[0].usage == events(run, "model_requested")[0].reserved
    assert run.summary().usage.estimated


def test_guidance_given_during_the_very_last_call_is_still_heard(desk):
    script, go = Script(), threading.Event()
    script.before = lambda seen: go.wait(60) and None if seen.role == "auditor" and seen.steps else None
    run = desk.start(script)
    until(lambda: len(desk.seen("auditor")) == 2)
    run.say("One more thing.")
    go.set()

    assert (run.wait().status, run.summary().round) == ("verified", 2)
    assert "One more thing." in desk.seen("manager")[1].text

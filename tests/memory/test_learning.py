import pytest

from tests.support.runs import Round, Script, events, shell, write
from workbench.client.forks.forking import ForkSpec
from workbench.client.starting.founding import by_the_person, new_run, write_log
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.agenda import Standing
from workbench.core.verdicts import Answer
from workbench.demo.setup import demo_config
from workbench.memory.for_runs import RunMemory
from workbench.memory.items import USER
from workbench.store.settings import change_setting

CHECK = "test -f out/part"


def kinds(items):
    return sorted(item.kind for item in items)


async def test_what_a_run_learned_reaches_later_runs_only_once_it_is_approved(desk, memories, here):
    mend = [shell("ls"), shell("mkdir -p out"), shell("false"), shell("touch part"), shell("mv part out")]
    script = Script(Round([write("wrong")], check=CHECK), Round(mend, check=CHECK, node="n1"))
    first = desk.workbench.create(desk.spec(script))
    await desk.go_on(first, c.Say(text="I prefer short commit messages."))
    assert first.summary().status == "verified" and events(first, "memory_retrieved") == []

    proposed = memories.items()
    assert kinds(proposed) == ["fact", "lesson", "lesson", "skill"] and {i.status for i in proposed} == {"proposed"}
    skill, taste, lesson, fact = proposed
    assert (taste.scope, lesson.scope, fact.check) == (USER, here, CHECK)
    assert f"`{CHECK}` failed" in lesson.text and "out/part" in lesson.text and "a claim" in lesson.text
    assert "```sh\nmkdir -p out\ntouch part\nmv part out\n```" in skill.body
    assert first.log.after(lesson.sources[0].seq - 1, 1)[0].event.verdict.passed

    await desk.go_on(first.fork(ForkSpec(at=first.log.last_seq() - 1)))
    assert memories.items() == proposed  # not even a second source

    second = await desk.play(Script(Round(check="true")))
    assert events(second, "memory_retrieved") == [] and "read_skill" not in str(desk.seen("executor")[0].body)

    memories.approve(*(item.id for item in proposed))
    memories.pin(taste.id)
    files = sorted(desk.workspace.rglob("*"))
    third = await desk.play(Script(Round([("read_skill", {"name": skill.name})], check="true")))
    assert [event.role for event in events(third, "memory_retrieved")] == ["manager", "executor"]
    told, opening = events(third, "memory_retrieved")[1].items, desk.seen("executor")[0].opening
    assert told[0].id == taste.id and {item.id for item in told} == {item.id for item in proposed}
    assert "not verified in this run" in opening and all(item.line in opening for item in told)
    assert "Remembered" not in desk.seen("auditor")[0].opening
    assert "mv part out" in events(third, "tool_finished")[1].text and sorted(desk.workspace.rglob("*")) == files
    use = memories.uses(fact.id)[0]
    assert (use.run, use.role, len(use.calls)) == (third.id, "executor", 2)

    memories.retract(*(item.id for item in proposed))
    assert third.debugger.replay().diverged_at is None and not list(desk.home.root.rglob("SKILL.md"))
    desk.workbench.delete(third.id)
    assert memories.uses(fact.id)[0].calls == ()


async def test_a_worker_that_dies_at_the_end_loses_no_proposal_and_a_failed_check_supersedes(
    desk, memories, here, monkeypatch
):
    memories.set_automatic(here, True)
    with monkeypatch.context() as dying:
        dying.setattr(RunMemory, "learn", lambda *_: None)
        await desk.play(Script(Round([write("out/part")], check=CHECK)))
    (desk.workspace / "out/part").unlink()
    second = await desk.play(Script([("give_up", {"reason": "No."})]), checks=[CHECK])
    assert "Part 1 is in place" in desk.seen("manager")[0].opening
    (fact,) = memories.items(statuses=())
    assert fact.status == "superseded" and f"Its check failed in run {second.id}" in fact.note
    assert len(fact.sources) == 1


async def test_a_standing_run_proposes_at_each_sleep_and_a_denial_becomes_a_lesson(desk, memories):
    sleep = [("sleep", {"until": "2199-01-01T00:00:00Z", "reason": "Done."})]
    script = Script(Round([write("a")], check="true"), sleep, sleep)
    run = await desk.play(script, standing=Standing(), reviews=["contract"])
    await desk.go_on(run, c.Deny(reason="Never touch the parts on a Friday."))
    assert run.summary().status == "sleeping"
    (lesson,) = memories.items()
    assert lesson.text.startswith("The person denied") and "on a Friday" in lesson.text

    memories.reject(lesson.id)
    memories.add("Parts are made of oak.", USER, pinned=True)
    await desk.go_on(run, c.Constrain(text="Use metric units."))
    await desk.go_on(run, c.WakeUp())
    assert "made of oak" in desk.seen("manager")[-1].opening
    assert [item.text for item in memories.items(statuses=["proposed"])] == ["Use metric units."]
    assert run.debugger.replay().diverged_at is None


async def test_retrieval_keeps_to_its_budget_and_its_scope(desk, memories, here):
    change_setting(desk.home, ("memory_tokens",), 100)
    for number in range(10):
        memories.add(f"Parts of type {number} need {'very ' * number}careful handling.", here, "fact")
    pinned = memories.add("Write British English.", USER, pinned=True)
    memories.add("The parts of another project are secret.", str(desk.root), pinned=True)
    run = await desk.play(Script([("give_up", {"reason": "No."})]))
    (told,) = events(run, "memory_retrieved")
    assert told.items[0].id == pinned.id and len(told.items) + told.left_out == 11 and len(told.items) > 1
    assert sum(len(item.line) for item in told.items) <= 300 and "secret" not in desk.seen("manager")[0].opening


def test_a_scripted_run_proposes_nothing_to_the_users_scope_and_a_simulation_nothing_at_all(desk, memories):
    config, link = demo_config(desk.environ, watched=False), desk.workbench.link
    said = e.GuidanceGiven(id="g1", text="I prefer short commit messages.")
    ended = e.RunEnded(status="stopped", answer=Answer(headline="Stopped."))
    for each in (config, config.model_copy(update={"simulated": True})):
        with new_run(link) as run:
            write_log(link, run, by_the_person(None, [e.RunCreated(config=each), said, ended], []))
    (lesson,) = memories.items()
    assert lesson.scope == config.project and [source.scripted for source in lesson.sources] == [True]


@pytest.mark.parametrize(
    "correction",
    [c.Retract(fact="f1"), c.Overrule(node="n1", reason="It is hollow."), c.RollBackRound(number=1)],
    ids=lambda command: command.verb,
)
async def test_a_remembered_fact_ends_when_the_person_takes_it_back_in_its_run(desk, memories, correction):
    assign = ("assign", {"goal": "Make part 3", "criteria": ["The part is " + "very " * 200 + "good."]})
    sleep = [("sleep", {"until": "2199-01-01T00:00:00Z", "reason": "Done."})]
    run = await desk.play(Script([assign], sleep, Round([write("a")])))
    (fact,) = memories.items()
    memories.approve(fact.id)
    await desk.go_on(run, correction)
    assert [item.status for item in memories.items(statuses=()) if item.kind == "fact"] == ["superseded"]

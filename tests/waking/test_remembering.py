from itertools import pairwise

from tests.core.simulation import World
from tests.support.model_server import Fault
from tests.support.runs import events
from workbench.client.lasting.agenda import open_memory
from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.agenda import Standing
from workbench.core.deciding import remembering

START = 1_800_000_000.0


def test_over_years_the_memory_grows_with_the_logarithm_of_age_keeps_its_order_and_loses_nothing():
    world, sizes, children = World(0, lambda *_: None), {}, {}
    world.commit(e.AgendaChanged(triggers=world.state.config.triggers, standing=Standing()))
    for step in range(4 * 1100):
        world.now = START + step * 6 * 3600
        world.commit(e.WakeReceived(source="webhook", text=f"Event {step} " * 9))
        while due := remembering.due(world.state):
            world.commit(summary := remembering.summary(due, "A summary. " * 45))
            children[world.state.seq] = summary.parts
        sizes[step // 4] = sum(len(memory.text) for memory in world.state.agenda.memories)
    memories = world.state.agenda.memories
    assert all(a.end <= b.start for a, b in pairwise(memories))
    assert list(dict.fromkeys(memory.level for memory in memories)) == ["year", "month", "week", "day", "hour", "event"]
    assert max(sizes.values()) <= 2.5 * sizes[30]

    def leaves(seq):
        return [leaf for part in children[seq] for leaf in leaves(part)] if seq in children else [seq]

    received = [record.seq for record in world.log if record.event.kind == "wake_received"]
    assert [leaf for memory in memories for leaf in leaves(memory.seq)] == received


async def test_a_failed_summary_is_tried_later_and_any_summary_opens_down_to_its_events(agent, desk):
    manager, broken = agent.script.before, True
    agent.script.before = lambda seen: Fault(401) if seen.role == "prose" and broken else manager(seen)
    run = await agent.start("2027-05-01 12:00", standing=Standing(wakes_per_hour=1))
    for hour in range(2):
        for number in range(22):
            run.link.control.send(
                run.id, c.WakeUp(text=f"The code of door {hour}.{number} is {4700 + number}.").model_dump_json()
            )
        await agent.tell()
        agent.now += 3600
    assert (run.summary().status, events(run, "memory_summarised")) == ("sleeping", [])
    assert [failed.purpose for failed in events(run, "model_failed")] == ["memory"]

    broken = False
    state = await agent.tell(c.WakeUp())
    summary = state.agenda.memories[0]
    assert (summary.level, summary.text) == ("hour", "SUMMARY of the earlier steps.")
    assert "door 0.3 is 4703" in desk.seen("prose")[-1].text and not desk.seen("prose")[-1].body.get("tools")
    assert sum("door 0." in memory.text for memory in open_memory(run, summary.seq)) == 22

    agent.plans = [
        [("open_memory", {"id": summary.id}), ("open_memory", {"query": "door 0.7"}), ("open_memory", {"id": "m1"})]
    ]
    await agent.tell(c.WakeUp())
    assert "door 0.3" not in agent.briefing and "SUMMARY" in agent.briefing
    opened, found, wrong = [done for done in events(run, "tool_finished") if done.tool == "open_memory"]
    assert "door 0.3 is 4703" in opened.text and "4707" in found.text and wrong.outcome == "invalid"

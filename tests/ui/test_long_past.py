import asyncio

from tests.waking.conftest import Agent
from workbench.core import commands as c
from workbench.core.agenda import Standing


async def live(agent):
    run = await agent.start("2027-05-01 12:00", standing=Standing(wakes_per_hour=1))
    for hour in range(2):
        for number in range(22):
            run.link.control.send(run.id, c.WakeUp(text=f"Door {hour}.{number}", source="webhook").model_dump_json())
        await agent.tell()
        agent.now += 3600
    await agent.tell(c.WakeUp(text="One more.", source="files"))
    return run


def test_the_panels_show_events_from_outside_and_a_summary_made_between_turns(desk, ui, qt_loop, monkeypatch):
    asyncio.events._set_running_loop(None)  # a worker in this process needs a loop that is not Qt's
    try:
        run = asyncio.run(live(Agent(desk, monkeypatch)))
    finally:
        asyncio.set_event_loop(qt_loop)
        asyncio.events._set_running_loop(qt_loop)
    window = ui.launch(desk.workbench, run)
    session, strip = window.hub.session, ui.page.transcript.strip
    event = next(run.log.records(kinds=["wake_received"]))
    assert event.author == "outside"
    session.reveal.emit(event.seq)
    assert "Event from the webhook" in ui.until(lambda: strip.text(event.seq))
    call = next(record for record in run.log.records(kinds=["model_requested"]) if record.event.purpose == "memory")
    session.seek(call.seq)
    ui.until(lambda: session.seq == call.seq)
    assert (session.state.stage, session.state.turn) == ("rest", None)
    ui.until(lambda: "Summarising its past" in ui.page.transcript.visible_text())
    for tabs in (ui.page.tabs, window.panes.inspector):
        for place in range(tabs.count()):
            tabs.setCurrentIndex(place)
            if tabs.tabText(place) == "Context":
                ui.shows(tabs.currentWidget(), f"call at event {call.seq}")
    assert ui.page.header.crumbs[1].text() == "Sleep"
    session.return_to_live()
    summary = next(run.log.records(kinds=["memory_summarised"]))
    session.reveal.emit(summary.seq)
    assert "Summarised the hour from Sat 2027-05-01 12:00 CEST" in ui.until(lambda: strip.text(summary.seq))

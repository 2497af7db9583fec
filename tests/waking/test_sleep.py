from datetime import UTC, datetime, timedelta

import pytest

from tests.support.runs import Round, Script, events, until, write
from workbench.client import ModelSpec
from workbench.client.forks import transfers
from workbench.client.forks.forking import ForkSpec
from workbench.client.starting.scheduling import parse_schedule
from workbench.core import commands as c
from workbench.core.agenda import Standing
from workbench.core.desk import Item
from workbench.core.errors import BadInput
from workbench.core.inputs.model_names import parse_price


def sleep(until):
    return "sleep", {"until": until, "reason": "Waiting for the order."}


def assign(check=None):
    return "assign", {"goal": "Look around", "criteria": [{"text": f"All is well ({check})", "check": check}]}


def test_a_sleeper_holds_no_process_and_wakes_on_an_event_and_then_by_itself(desk):
    server = ("start_process", {"command": "sleep 1000"})
    script = Script(
        Round([server]),
        [sleep("2199-01-01T00:00")],
        lambda seen: [sleep((datetime.now(UTC) + timedelta(seconds=7)).isoformat())],
        Round([write("a")]),
    )
    started = desk.cli("run", "Go.", *desk.flags(script))
    assert started.returncode == 3 and "not in the keyring" in started.stderr
    run = desk.workbench.run(desk.cli_json("agenda")[0]["id"])
    until(lambda: run.summary().worker_pid is None)
    assert (run.summary().status, run.summary().detail) == ("sleeping", "Waiting for the order.")
    desk.cli_json("wake", run.id, "The order\n# Now\nhas arrived.")
    briefing = until(lambda: desk.seen("manager")[2:])[0].opening
    assert "not the person's guidance" in briefing and "The order\n    > # Now\n    > has arrived." in briefing
    assert "sleep 1000" not in briefing.partition("# Background")[2]
    until((desk.workspace / "a").exists)
    assert run.wait().status == "verified"
    assert [woke.causes for woke in events(run, "woke_up")] == [("1 event",), ("your own timer",)]


@pytest.mark.parametrize(
    ("start", "schedule", "wakes"),
    [
        ("2027-03-26 12:00", "daily 2:30", ["03-27 02:30 CET", "03-28 03:00 CEST", "03-29 02:30 CEST"]),
        ("2027-10-29 12:00", "daily 2:30", ["10-30 02:30 CEST", "10-31 02:30 CEST", "11-01 02:30 CET"]),
        ("2027-10-31 01:30", "hourly", ["10-31 02:00 CEST", "10-31 02:00 CET", "10-31 03:00 CET"]),
    ],
)
async def test_daylight_saving_neither_skips_nor_doubles_a_wake(agent, start, schedule, wakes):
    await agent.start(start, schedules=[schedule])
    assert [await agent.next_wake() for _ in wakes] == wakes
    assert agent.run.state().round == 1 + len(wakes)


async def test_a_jump_of_the_clock_fires_all_that_was_missed_once_and_a_jump_back_nothing(agent):
    entry = (
        "calendar",
        {"action": "write", "title": "Water the plants", "start": "2027-05-01T18:00", "repeat": "FREQ=DAILY"},
    )
    agent.plans = [[entry, sleep("2027-05-02T09:00")]]
    run = await agent.start("2027-05-01 12:00", schedules=["hourly"])
    agent.set_clock("2027-05-04 12:10")
    assert (await agent.tell()).round == 2
    for told in (
        "You slept for 3 days",
        "your own timer",
        "the schedule",
        "Water the plants",
        "2027-05-04 12:10",
        "Berlin",
    ):
        assert told in agent.briefing
    agent.set_clock("2027-05-01 12:30")
    await agent.tell(c.WakeUp(text="Hello."))
    assert await agent.next_wake() == "05-04 13:00 CEST"
    assert len(events(run, "woke_up")) == 3


async def test_a_standing_run_has_no_finish_or_round_limit_and_only_errors_make_it_stuck(agent):
    agent.plans = [[("finish", {"summary": "Done."}), sleep("2001-01-01T00:00"), sleep("soon")]]
    run = await agent.start("2027-05-01 12:00", schedules=["hourly"])
    refusals = [done.text for done in events(run, "tool_finished") if done.outcome == "invalid"]
    assert [word in text for word, text in zip(("no tool", "in the past", "ISO 8601"), refusals, strict=True)] == [
        True
    ] * 3
    for _ in range(7):
        await agent.next_wake()
    assert (run.summary().status, run.summary().max_rounds) == ("sleeping", None)
    agent.plans = [[assign("false")], []] * 5
    for _ in range(5):
        await agent.next_wake()
    assert run.summary().reason == "stuck"


async def test_wakes_are_capped_and_coalesced_and_each_is_in_the_log_once(agent):
    run = await agent.start("2027-05-01 12:00", standing=Standing(wakes_per_hour=2))
    for text in ("one", "two", "same", "same", "last"):
        agent.now += 60
        await agent.tell(c.WakeUp(text=text, source="webhook"))
    assert (run.state().round, run.summary().status) == (3, "sleeping")
    assert await agent.next_wake() == "05-01 13:01 CEST"
    assert 'webhook, 2 times: "same"' in agent.briefing and '"last"' in agent.briefing
    assert [(r.event.text, r.author) for r in run.log.records(kinds=["wake_received"])] == [
        (text, "outside") for text in ("one", "two", "same", "same", "last")
    ]
    assert (await agent.tell(c.WakeUp())).round == 5  # the person outranks the cap


async def test_a_periods_rounds_and_money_begin_anew_with_the_next(agent):
    standing = Standing(max_rounds=2, max_nano_usd=10**8)
    run = await agent.start("2027-05-01 12:00", standing=standing, model=ModelSpec(price=parse_price("1,1")))
    await agent.tell(c.WakeUp(text="one"))
    assert (await agent.tell(c.WakeUp(text="two"))).hold.limit == "period"
    assert await agent.next_wake() == "05-02 00:00 CEST"
    assert (run.state().round, run.summary().status) == (3, "sleeping")
    spent = run.state().agenda.period.nano_usd
    await agent.tell(c.SetAgenda(standing=Standing(max_nano_usd=spent + 1000)))
    state = await agent.tell(c.WakeUp(text="three"))
    assert (state.hold.limit, state.agenda.period.nano_usd) == ("period", spent)
    assert (await agent.tell(c.SetAgenda(standing=standing))).status == "sleeping"


async def test_an_old_fact_is_unconfirmed_unless_its_check_has_run_again(agent):
    agent.plans = [[assign()], [assign("true")]]
    await agent.start("2027-05-01 12:00", schedules=["sunday 13:00"])
    assert "UNCONFIRMED" not in agent.briefing
    await agent.next_wake()
    facts = [line for line in agent.briefing.splitlines() if line.startswith(("f1 ", "f2 "))]
    assert ["UNCONFIRMED since Sat 2027-05-01" in line for line in facts] == [True, False]


async def test_a_sleeper_is_paused_rescheduled_and_forked_without_its_wakes(agent):
    run = await agent.start("2027-05-01 12:00", schedules=["daily 9:00"])
    assert (await agent.tell(c.Pause())).alarm is None
    assert (await agent.tell(c.WakeUp(text="Later."))).round == 1
    assert run.fork().state().agenda.wakes == ()
    assert (await agent.tell(c.Resume())).round == 2
    assert (await agent.tell(c.Reschedule(until=agent.now + 5))).alarm == agent.now + 5
    fork = run.fork().state()
    assert (fork.status, fork.alarm, fork.agenda.sleep, fork.config.triggers.schedules) == ("waiting", None, None, ())
    assert (await agent.tell(c.Stop())).alarm is None


async def test_an_event_reaches_a_manager_in_mid_turn_and_no_run_ends_without_hearing_it(desk):
    script = Script([("recall", {"query": "x"})])
    run = await desk.play(script, breakpoints=["tool:recall", "tool:verdict"])
    await desk.go_on(run, c.WakeUp(text="FIRST"))
    await desk.go_on(run, c.Resume())
    assert "FIRST" in desk.seen("manager")[1].text
    await desk.go_on(run, c.WakeUp(text="SECOND"))
    await desk.go_on(run, c.Resume())
    assert "SECOND" in desk.seen("manager")[-1].opening and len(events(run, "finish_refused")) == 1


def test_schedules_are_read_as_people_write_them():
    given = ["9:05", " Weekdays 08:30", "mondays 17:00", "*/15 9-17 * * 1-5"]
    assert list(map(parse_schedule, given)) == ["5 9 * * *", "30 8 * * 1-5", "0 17 * * mon", "*/15 9-17 * * 1-5"]
    for wrong in ("25:00", "someday 9:00", "* * * * * *", "0 0 31 2 *", ""):
        with pytest.raises(BadInput, match="no schedule"):
            parse_schedule(wrong)


async def test_what_a_person_does_to_a_sleeper_is_dated_then_and_not_when_it_fell_asleep(agent):
    await agent.start("2027-05-01 12:00")
    agent.now += 3 * 86400
    state = await agent.tell(c.ChangeDesk(put=(Item(drawer="notebook", title="Door"),)))
    assert state.desk["notebook/door"].at == agent.now
    agent.now += 2 * 86400
    await agent.tell(c.WakeUp())
    assert "You slept for 5 days" in agent.briefing


async def test_a_sleeper_is_rewound_only_once_paused_and_its_schedules_go_on(agent, desk):
    run = await agent.start("2027-05-01 12:00", schedules=["daily 9:00"])
    with pytest.raises(BadInput, match="Pause it first"):
        transfers.rewind(run, 5)
    await agent.tell(c.Pause())
    assert desk.workbench.run(transfers.rewind(run, 5).run).state().config.triggers.schedules == ("0 9 * * *",)


async def test_a_fork_cannot_escape_a_periods_money_cap_by_a_model_with_no_price(agent):
    standing = Standing(max_nano_usd=10**8)
    run = await agent.start("2027-05-01 12:00", standing=standing, model=ModelSpec(price=parse_price("1,1")))
    with pytest.raises(BadInput, match="price of openai-chat:unpriced is unknown"):
        run.fork(ForkSpec(model=ModelSpec("openai-chat:unpriced")))

import pytest

from tests.support.runs import Script, events
from workbench.client.forks.forking import ForkSpec
from workbench.client.lasting.calendars import read_calendar, write_calendar
from workbench.client.starting.scheduling import parse_moment
from workbench.core import clock
from workbench.core import commands as c
from workbench.core.desk import Item
from workbench.core.errors import BadInput

CALENDAR = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:lesson
SUMMARY:Leçon\\, weekly
DTSTART;TZID=America/New_York:20270301T090000
DURATION:PT1H
RRULE:FREQ=WEEKLY;UNTIL=20270329
EXDATE;TZID=America/New_York:20270308T090000
END:VEVENT
BEGIN:VEVENT
UID:lesson
RECURRENCE-ID;TZID=America/New_York:20270322T090000
SUMMARY:Moved
DTSTART:20270323T130000Z
END:VEVENT
BEGIN:VEVENT
UID:exam
SUMMARY:Exam
DTSTART;VALUE=DATE:20270601
END:VEVENT
END:VCALENDAR
"""


async def test_the_desk_keeps_exact_facts_and_goes_back_with_a_fork(agent):
    agent.plans = [
        [
            ("notebook", {"action": "write", "title": "Door", "text": "4711"}),
            ("contacts", {"action": "write", "title": "The plumber", "text": "555 0100"}),
            ("messages", {"action": "send", "text": "The door is mended."}),
            ("calendar", {"action": "write", "title": "Too late", "start": "2027-04-01T09:00"}),
        ],
        [
            ("notebook", {"action": "write", "title": "door", "text": "0815"}),
            ("notebook", {"action": "read", "query": "DOOR"}),
            ("contacts", {"action": "delete", "title": "the plumber"}),
            ("messages", {"action": "read"}),
        ],
    ]
    run = await agent.start("2027-05-01 12:00")
    first = run.summary()
    assert first.unread == 1 and events(run, "tool_finished")[3].outcome == "invalid"
    state = await agent.tell(c.ChangeDesk(put=(Item(drawer="inbox", title="Thanks", text="What is the code?"),)))
    assert "What is the code?" in agent.briefing and "Notebook (1), latest: Door" in agent.briefing
    results = [done.text for done in events(run, "tool_finished")][-5:]
    assert results[1] == "door: 0815" and "mended" in results[3] and "Thanks (by the person)" in results[3]
    assert [item.drawer for item in state.desk.values()] == ["notebook", "outbox", "inbox"]
    fork = run.fork(ForkSpec(at=first.last_seq)).state()
    assert [item.text for item in fork.desk.values()] == ["4711", "555 0100", "The door is mended."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_calendar_comes_in_and_goes_out_with_its_zones_repeats_and_exceptions(encoding):
    items = read_calendar(CALENDAR.replace("\n", "\r\n").encode(encoding), "Europe/Berlin", wakes=True)
    assert [(item.title, [clock.when(at, "UTC")[9:20] for at in item.occurrences(0)]) for item in items] == [
        ("Leçon, weekly", ["03-01 14:00", "03-15 13:00", "03-29 13:00"]),
        ("Moved", ["03-23 13:00"]),
        ("Exam", ["05-31 22:00"]),
    ]
    assert read_calendar(write_calendar(items), "Europe/Berlin", wakes=False) == items


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("BEGIN:VCALENDAR", "hello", "not an iCalendar"),
        ("END:VCALENDAR", "", "0 whole events|cannot be read"),
        ("FREQ=WEEKLY", "FREQ=SECONDLY", "Leçon.*FREQ must be"),
        ("DTSTART;VALUE=DATE:20270601", "DTSTART:tomorrow", "Exam"),
    ],
)
def test_a_broken_calendar_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(BadInput, match=cause):
        read_calendar(CALENDAR.replace(old, new).encode(), "UTC", wakes=True)


def test_a_script_keeps_an_agents_desk_and_agenda(desk):
    script = Script(
        [("messages", {"action": "send", "text": "Hello."}), ("sleep", {"until": "2199-01-01", "reason": "Idle."})]
    )
    run = desk.cli_json("run", "Go.", *desk.flags(script), "--standing", "--time-zone", "UTC", code=3)["id"]
    (desk.root / "in.ics").write_text(CALENDAR.replace("2027", "2127"))
    assert len(desk.cli_json("desk", run, "calendar", "--import", "in.ics", "--no-wake")) == 3
    assert desk.cli_json("desk", run, "calendar", "--write", "Call", "--start", "2100-01-01T09:00")[-1]["wakes"]
    desk.cli_json("desk", run, "calendar", "--export", "out.ics")
    assert (desk.root / "out.ics").read_text().count("BEGIN:VEVENT") == 4
    assert [item["read"] for item in desk.cli_json("desk", run, "outbox", "--mark-read")] == [True]
    summary = desk.cli_json("agenda", run, "--until", "2150-01-01", "--watch", "in/*.csv", "--period-rounds", 7)
    assert clock.when(summary["alarm"], "UTC") == "Fri 2100-01-01 09:00 UTC"
    assert summary["triggers"]["watch"] == [f"{desk.workspace}/in/*.csv"]
    assert "of 7 rounds" in desk.cli("agenda", run).stdout and "Slept: Idle." in desk.cli("recall", run).stdout


def test_a_time_that_no_calendar_can_show_is_refused():
    with pytest.raises(BadInput, match="limit of 100 years"):
        parse_moment("9999999d", "UTC")
    with pytest.raises(BadInput, match=r"Exam.*years 1900 to 2200"):
        read_calendar(CALENDAR.replace("VALUE=DATE:20270601", "VALUE=DATE:99991231").encode(), "UTC", wakes=True)


def test_a_rule_that_fails_only_in_a_later_month_ends_there():
    start = clock.parse_time("2027-01-01", "UTC")
    item = Item(drawer="calendar", title="Odd", start=start, repeat="FREQ=MONTHLY;BYDAY=1MO,9MO")
    assert 1 <= len(list(item.occurrences(start))) <= 12

import time

import pytest

from workbench.client.lasting.calendars import read_calendar
from workbench.client.starting.scheduling import parse_moment, parse_schedule, time_zone
from workbench.core import clock
from workbench.core.errors import BadInput

OUTLOOK = """BEGIN:VCALENDAR
BEGIN:VTIMEZONE
TZID:Customized Time Zone
BEGIN:STANDARD
DTSTART:20001029T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:20000326T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
BEGIN:VEVENT
SUMMARY:Café
DTSTART;TZID=Customized Time Zone:20270308T090000
RRULE:FREQ=WEEKLY;COUNT=4
END:VEVENT
END:VCALENDAR
"""


def test_an_entry_repeats_by_the_clock_of_a_zone_that_its_calendar_only_describes():
    (item,) = read_calendar(OUTLOOK.encode(), "America/New_York", wakes=True)
    assert [clock.local(at, "UTC").hour for at in item.occurrences(0)] == [8, 8, 8, 7]


def test_a_calendar_line_may_be_folded_inside_a_character():
    assert read_calendar(OUTLOOK.encode().replace(b"\xc3", b"\xc3\r\n "), "UTC", wakes=True)[0].title == "Café"


def test_a_rule_that_comes_only_on_leap_days_is_kept():
    rare = OUTLOOK.replace("WEEKLY;COUNT=4", "YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO")
    (item,) = read_calendar(rare.encode(), "UTC", wakes=True)
    assert clock.when(next(item.occurrences(0)), "UTC") == "Mon 2044-02-29 08:00 UTC"


@pytest.mark.parametrize(
    "text", ["2027-01-14t09:00", "2027-01-14 9:00", "2027/01/14 9am", "14.01.2027 09:00", "Jan 14, 2027 9:00 AM"]
)
def test_a_date_that_can_mean_one_time_is_taken(text):
    assert clock.when(parse_moment(text, "Europe/Berlin"), "UTC") == "Thu 2027-01-14 08:00 UTC"


@pytest.mark.parametrize("text", ["1/2/2027", "Jan 2027", "14 Jan", "14 Jan 2027 9:00 CST", "2027"])
def test_a_date_that_can_mean_several_is_refused(text):
    with pytest.raises(BadInput, match=r"ambiguous|ISO 8601|length of time"):
        parse_moment(text, "UTC")


@pytest.mark.parametrize("text", ["90m", "in 1h30m", "+1 hour and 30 minutes", "IN 1.5 Hours"])
def test_a_moment_may_be_a_length_of_time_from_now(text):
    before = time.time()
    assert before <= parse_moment(text, "UTC") - 5400 <= time.time()


def test_schedules_and_zones_are_taken_as_people_say_them():
    said = ["Mondays 17:00", "every monday at 5pm", "MON 5:00 PM"]
    assert {parse_schedule(text) for text in said} == {"0 17 * * mon"}
    assert (parse_schedule("every day at 12am"), parse_schedule("weekdays 8:30")) == ("0 0 * * *", "30 8 * * 1-5")
    assert (time_zone("america/new york", {}), time_zone(" utc", {})) == ("America/New_York", "UTC")

"""An agent's calendar as an iCalendar file, in and out."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from itertools import chain
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from workbench.client.lasting.calendar_lines import TIMES, tidy_lines
from workbench.core import clock
from workbench.core.desk import LONGEST_TEXT, LONGEST_TITLE, Item, checked
from workbench.core.errors import BadInput
from workbench.core.text import one_line
from workbench.store.input_files import MB, read_bytes

_LARGEST_FILE = 8 * MB
_WAKES = "X-WORKBENCH-WAKES"


def load_calendar(path: str | Path, zone: str, *, wakes: bool) -> list[Item]:
    data = read_bytes(path, _LARGEST_FILE, pipe=True)
    try:
        return read_calendar(data, zone, wakes=wakes)
    except BadInput as problem:
        raise BadInput(f"{path}: {problem}") from problem


def read_calendar(data: bytes, zone: str, *, wakes: bool) -> list[Item]:
    """All of its events, or BadInput. `wakes`: for those that do not say."""
    try:
        calendars = icalendar.Calendar.from_ical("\r\n".join(tidy_lines(data)).encode(), multiple=True)
    except (ValueError, LookupError, RecursionError) as error:
        raise BadInput(f"The calendar cannot be read: {one_line(str(error), 200)}") from error
    events = [event for calendar in calendars for event in calendar.walk("VEVENT")]
    if not events:
        raise BadInput("The calendar has 0 whole events.")
    items, alike = [], dict[tuple[int, int], str]()
    for event in (event for event in events if str(event.get("STATUS", "")).upper() != "CANCELLED"):
        try:
            items.append(checked(_item(event, events, zone, wakes, alike)))
        except (BadInput, ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
            name = one_line(str(event.get("SUMMARY", event.get("UID", ""))), 60)
            raise BadInput(f"The event {name!r} cannot be read: {one_line(str(error), 200)}") from error
    return items


def _item(event: Any, events: list[Any], usual_zone: str, wakes: bool, alike: dict[tuple[int, int], str]) -> Item:
    _check_times(event)
    start, uid = event.start, str(event.get("UID", ""))
    zone = getattr(getattr(start, "tzinfo", None), "key", None) or usual_zone
    zone = "UTC" if getattr(start, "tzinfo", None) and start.tzname() == "UTC" else zone
    if (
        "RRULE" in event
        and (own := getattr(start, "tzinfo", None))
        and not hasattr(own, "key")
        and start.tzname() != "UTC"
    ):
        key = (id(own), start.year)
        zone = alike[key] = alike.get(key) or _zone_like(start, usual_zone)
    skipped = [entry.dt for dates in _all(event, "EXDATE") for entry in dates.dts]
    if moved := event.get("RECURRENCE-ID"):
        uid = f"{uid}@{_seconds(moved.dt, zone):.0f}"
    else:  # an occurrence that was moved is an event of its own
        skipped += [
            other["RECURRENCE-ID"].dt for other in events if "RECURRENCE-ID" in other and other.get("UID") == uid
        ]
    if "RDATE" in event or len(_all(event, "RRULE")) > 1:
        raise ValueError("it repeats by RDATE or by several rules, and only one RRULE is supported")
    return Item(
        drawer="calendar",
        id=uid,
        title=one_line(str(event.get("SUMMARY", "")), LONGEST_TITLE) or "(no title)",
        text="\n".join(str(event[name]) for name in ("DESCRIPTION", "LOCATION") if name in event)[:LONGEST_TEXT],
        start=_seconds(start, zone),
        end=_seconds(event.end, zone) if "DTEND" in event or "DURATION" in event else None,
        zone=zone,
        repeat=_rule(event["RRULE"], zone) if "RRULE" in event else "",
        skipped=tuple(_seconds(each, zone) for each in skipped),
        all_day=not isinstance(start, datetime),
        wakes=str(event.get(_WAKES, wakes)).upper() == "TRUE",
    )


def _check_times(event: Any) -> None:
    for name, fault in event.errors:
        if name in TIMES:
            raise ValueError(f"its {name} is not as iCalendar writes it. {fault}")
    for value in (value for name in TIMES for value in _all(event, name)):
        named = value.params.get("TZID")
        moments = (getattr(each, "dt", None) for each in getattr(value, "dts", [value]))
        if named and any(isinstance(moment, datetime) and not moment.tzinfo for moment in moments):
            raise ValueError(f"there is no time zone {named!r}. Give a name such as Europe/Berlin.")


def _zone_like(start: datetime, usual: str) -> str:
    """Outlook may describe a zone in place of naming it, and an entry repeats in a named one."""
    noons = [datetime(start.year, 1, 1, 12, tzinfo=start.tzinfo) + timedelta(weeks=week) for week in range(53)]
    offsets = [noon.utcoffset() for noon in noons]
    for name in chain([usual], WINDOWS_TO_OLSON.values()):
        if all(ZoneInfo(name).utcoffset(noon) == offset for noon, offset in zip(noons, offsets, strict=True)):
            return name
    raise ValueError("it repeats in a time zone of its own. Give a TZID such as Europe/Berlin.")


def _all(event: Any, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _seconds(moment: date, zone: str) -> float:
    exact = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return (exact if exact.tzinfo else exact.replace(tzinfo=ZoneInfo(zone))).timestamp()


def _rule(rule: Any, zone: str) -> str:
    """With its end in UTC, as a start with a zone needs it."""
    for until in rule.get("UNTIL", ()):
        last = _seconds(until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59)), zone)
        rule["UNTIL"] = [datetime.fromtimestamp(last, UTC)]
    return str(rule.to_ical().decode())


def write_calendar(items: Iterable[Item]) -> bytes:
    calendar = icalendar.Calendar()
    calendar.add("PRODID", "-//Horizon Workbench//EN")
    calendar.add("VERSION", "2.0")
    for item in (item for item in items if item.drawer == "calendar"):
        event = icalendar.Event()
        values: list[tuple[str, object]] = [
            ("UID", item.id),
            ("DTSTAMP", datetime.fromtimestamp(item.at, UTC)),
            ("SUMMARY", item.title),
            ("DESCRIPTION", item.text),
            ("DTSTART", _moment(item, item.start)),
            ("DTEND", _moment(item, item.end)),
            ("RRULE", item.repeat and icalendar.vRecur.from_ical(item.repeat)),
            *(("EXDATE", _moment(item, at)) for at in item.skipped),
            (_WAKES, str(item.wakes).upper()),
        ]
        for name, value in values:
            if value:
                event.add(name, value)
        calendar.add_component(event)
    calendar.add_missing_timezones()
    return bytes(calendar.to_ical())


def _moment(item: Item, at: float | None) -> date | None:
    return None if at is None else clock.local(at, item.zone).date() if item.all_day else clock.local(at, item.zone)

"""Times as a person and a model write them, in a run's time zone. Inside, a time is seconds since the epoch."""

from datetime import datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from workbench.core.errors import BadInput
from workbench.core.text import one_line

Unit = Literal["hour", "day", "week", "month", "year"]
HOUR, DAY = 3600.0, 86400.0
_FIRST_YEAR, _LAST_YEAR = 1971, 2200
EARLIEST, LATEST = -2_208_988_800.0, 7_289_740_800.0  # the years 1900 to 2200, which every zone can show


def local(at: float, zone: str) -> datetime:
    return datetime.fromtimestamp(at, ZoneInfo(zone))


def when(at: float, zone: str) -> str:
    return local(at, zone).strftime("%a %Y-%m-%d %H:%M %Z")


def parse_time(text: str, zone: str) -> float:
    """With no offset, it is the zone's own time."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        if _FIRST_YEAR <= moment.year <= _LAST_YEAR:
            return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))).timestamp()
    except ValueError:
        pass
    raise BadInput(f"{one_line(text, 60)!r} is not an ISO 8601 time up to {_LAST_YEAR}, such as 2031-03-09T08:30.")


def span(at: float, unit: Unit, zone: str) -> tuple[float, float]:
    """The calendar's hour, day, week from Monday, month or year that holds this time."""
    now = local(at, zone)
    if unit == "hour":
        start = now.replace(minute=0, second=0, microsecond=0).timestamp()
        return start, start + HOUR
    day = now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    first, days = {
        "day": (day, 1),
        "week": (day - timedelta(days=day.weekday()), 7),
        "month": (day.replace(day=1), 31),
        "year": (day.replace(month=1, day=1), 366),
    }[unit]
    end = first + timedelta(days=days)
    return first.timestamp(), (end.replace(day=1) if days > 7 else end).timestamp()


def next_scheduled(schedule: str, after: float, zone: str) -> float | None:
    """As in cron, a time that daylight saving skips comes just after the change, and a repeated one comes once."""
    from cronsim import CronSim

    return next((at for moment in CronSim(schedule, local(after, zone)) if (at := moment.timestamp()) > after), None)


def lapse(seconds: float) -> str:
    for size, name in ((DAY, "days"), (HOUR, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {name}"
    return f"{max(seconds, 0):.0f} seconds"

"""Schedules, watched paths and time zones as people give them."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from datetime import datetime

from workbench.core import clock
from workbench.core.agenda import Standing, Triggers
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_seconds
from workbench.core.text import one_line
from workbench.store.input_files import typed_path
from workbench.store.time_zones import checked_zone, is_zone

MOST_TRIGGERS = 50  # of each kind
_DAYS = {"daily": "*", "day": "*", "weekday": "1-5", "weekend": "0,6"}
_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS |= {spelling: name[:3] for name in _WEEK for spelling in (name, name[:3])}


def time_zone(given: str | None, environ: Mapping[str, str]) -> str:
    """The one that was named, else the person's."""
    if given:
        return checked_zone(given)
    if is_zone(named := environ.get("TZ", "").removeprefix(":")):
        return named
    from tzlocal import get_localzone_name

    try:
        return name if is_zone(name := get_localzone_name() or "") else "UTC"
    except (LookupError, OSError, ValueError):
        return "UTC"


def parse_schedule(text: str) -> str:
    """A cron line, from one or from "hourly", "daily 9:00", "weekdays 8:30" or "monday 17:00"."""
    from cronsim import CronSimError

    line = " ".join(text.lower().split())
    found = re.fullmatch(r"(?:every )?(?:(?!at )([a-z]+) )?(?:at )?(\d\d?)(?::(\d\d))? ?([ap]m)?", line)
    if found and (1 <= int(found[2]) <= 12 if found[4] else found[3]):
        days = _DAYS.get(found[1] or "daily") or _DAYS.get(f"{found[1]}".removesuffix("s"), "?")
        hour = int(found[2]) % 12 + 12 * (found[4] == "pm") if found[4] else int(found[2])
        line = f"{int(found[3] or 0)} {hour} * * {days}"
    line = "0 * * * *" if line == "hourly" else line
    try:
        if len(line.split()) == 5 and clock.next_scheduled(line, time.time(), "UTC"):
            return line
    except CronSimError:
        pass
    raise BadInput(
        f"{one_line(text, 60)!r} is no schedule, such as 'daily 9:00', 'monday 8:30' or '*/15 9-17 * * 1-5'."
    )


def parse_moment(text: str, zone: str) -> float:
    """An ISO 8601 time, or a length of time from now, such as 2h."""
    if found := re.fullmatch(
        r"(?!\d{8}t)(?:in |\+)?((?:[\d.,]{1,15} ?[a-z][a-z, ]{0,15}){1,5})", text.strip().lower()[:200]
    ):
        return time.time() + parse_seconds(found[1])
    return parse_date(text, zone)


def parse_date(text: str, zone: str) -> float:
    """ISO 8601, or another spelling with a year, a month and a day, if it can mean only one time."""
    try:
        return clock.parse_time(text, zone)
    except BadInput:
        readings = _readings(text.strip()) if len(text) < 60 and re.search(r"(?<!\d)\d{4}(?!\d)", text) else []
        if not readings:
            raise
    if len(readings) > 1:
        raise BadInput(f"{text!r} is ambiguous. Write {' or '.join(readings)}.")
    return clock.parse_time(readings[0], zone)


def _readings(text: str) -> list[str]:
    from dateutil import parser

    def no_zone(name: str | None, offset: int | None) -> None:
        if name or offset is not None:
            raise ValueError("a zone's letters can mean several zones")

    def read(day_first: bool, lacking: datetime) -> datetime:
        return parser.parse(text, dayfirst=day_first and not text[:4].isdigit(), default=lacking, tzinfos=no_zone)

    one, other = datetime(2000, 1, 1), datetime(2004, 3, 2)
    try:
        whole = read(False, one) == read(False, other)
        return sorted({read(day_first, one).isoformat() for day_first in (False, True)}) if whole else []
    except (ValueError, ArithmeticError):
        return []


def checked_triggers(
    schedules: Sequence[str], watch: Sequence[str], after_runs: Sequence[str], workspace: str
) -> Triggers:
    """A watched path starts at the workspace, and need not exist yet."""
    if max(map(len, (schedules, watch, after_runs))) > MOST_TRIGGERS:
        raise BadInput(f"A run can have {MOST_TRIGGERS} triggers of each kind at most.")
    if any(not path.strip() or "\0" in path for path in watch):
        raise BadInput("A path to watch cannot be empty.")
    paths = (_watched(path.strip(), workspace) for path in watch)
    return Triggers(
        schedules=tuple(dict.fromkeys(map(parse_schedule, schedules))),
        watch=tuple(dict.fromkeys(paths)),
        after_runs=tuple(dict.fromkeys(after_runs)),
    )


def _watched(path: str, workspace: str) -> str:
    if not path.startswith("plugin:"):
        return os.path.normpath(os.path.join(workspace, typed_path(path)))
    if not re.match(r"plugin:\w[\w.-]*(:|$)", path):
        raise BadInput(f"{one_line(path, 60)!r} names no plugin's wake source. Give plugin:NAME or plugin:NAME:TEXT.")
    return path


def checked_standing(standing: Standing) -> Standing:
    for name, value in standing:
        if isinstance(value, int | float) and value <= 0:
            raise BadInput(f"The limit {name.replace('nano_', '').replace('_', '-')} must be above zero.")
    return standing

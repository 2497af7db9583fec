"""Schedules, watched paths and time zones as people give them."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from zoneinfo import ZoneInfo

from workbench.client.amounts import parse_seconds
from workbench.core import clock
from workbench.core.agenda import Standing, Triggers
from workbench.core.errors import BadInput
from workbench.core.text import one_line

MOST_TRIGGERS = 50  # of each kind
_DAYS = {"daily": "*", "weekdays": "1-5", "weekends": "0,6"}
_DAYS |= {name: name[:3] for name in ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")}


def time_zone(given: str | None, environ: Mapping[str, str]) -> str:
    """The one that was named, else the person's."""
    if given:
        if not _is_zone(given.strip()):
            raise BadInput(f"There is no time zone {one_line(given, 60)!r}. Give a name such as Europe/Berlin.")
        return given.strip()
    if _is_zone(named := environ.get("TZ", "").removeprefix(":")):
        return named
    from tzlocal import get_localzone_name

    try:
        return name if _is_zone(name := get_localzone_name() or "") else "UTC"
    except (LookupError, OSError, ValueError):
        return "UTC"


def _is_zone(name: str) -> bool:
    try:
        return bool(name and ZoneInfo(name))
    except (LookupError, OSError, ValueError):
        return False


def parse_schedule(text: str) -> str:
    """A cron line, from one or from "hourly", "daily 9:00", "weekdays 8:30" or "monday 17:00"."""
    from cronsim import CronSimError

    line = " ".join(text.lower().split())
    if found := re.fullmatch(r"(?:([a-z]+) )?(\d\d?):(\d\d)", line):
        days = _DAYS.get(found[1] or "daily") or _DAYS.get(f"{found[1]}".removesuffix("s"), "?")
        line = f"{int(found[3])} {int(found[2])} * * {days}"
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
    if re.fullmatch(r"(in |\+)?[\d.]+ ?[a-z]{1,3}", text.strip().lower()):
        at = time.time() + parse_seconds(re.sub(r"^(in |\+)", "", text.strip().lower()))
        if at > clock.LATEST:
            raise BadInput(f"{one_line(text, 60)!r} is too far away.")
        return at
    return clock.parse_time(text, zone)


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
        return os.path.normpath(os.path.join(workspace, os.path.expanduser(path)))
    if not re.match(r"plugin:\w[\w.-]*(:|$)", path):
        raise BadInput(f"{one_line(path, 60)!r} names no plugin's wake source. Give plugin:NAME or plugin:NAME:TEXT.")
    return path


def checked_standing(standing: Standing) -> Standing:
    for name, value in standing:
        if isinstance(value, int | float) and value <= 0:
            raise BadInput(f"The limit {name.replace('nano_', '').replace('_', '-')} must be above zero.")
    return standing

"""An iCalendar file's lines, tidied and counted first, since the parser is slow and skips what it cannot read."""

import re

from workbench.core.desk import MOST_ITEMS
from workbench.core.errors import BadInput
from workbench.core.inputs.encoding import decode
from workbench.core.text import one_line, unix_lines
from workbench.store.time_zones import known_zone

MOST_LINES = 100_000  # a date in a list counts as one
TIMES = ("DTSTART", "DTEND", "DURATION", "EXDATE", "RDATE", "RECURRENCE-ID", "RRULE")
_TIMED = re.compile(rf"(?:{'|'.join(TIMES)})\b", re.IGNORECASE)


def tidy_lines(data: bytes) -> list[str]:
    # Some programs fold a long line in the middle of a character.
    text = unix_lines(decode(re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", data)) or "").strip()
    if not text[:20].upper().startswith("BEGIN:VCALENDAR"):
        raise BadInput("This is not an iCalendar file, which starts with BEGIN:VCALENDAR.")
    unfolded = re.sub(r"\n[ \t]", "", re.sub(r"\n\n+", "\n", text))
    lines = [line.rstrip() for line in unfolded.split("\n", MOST_LINES)]
    if len(lines) + sum(line.count(",") for line in lines if _TIMED.match(line)) > MOST_LINES:
        raise BadInput(
            f"The calendar has more than the limit of {MOST_LINES:,} lines and dates. Export a shorter time."
        )
    in_zone = False
    for place, line in enumerate(lines):
        if line[:6].upper().startswith(("BEGIN:", "END:")):
            lines[place] = line.upper()
            in_zone = {"BEGIN:VTIMEZONE": True, "END:VTIMEZONE": False}.get(line.upper(), in_zone)
        elif _TIMED.match(line):
            lines[place] = _timed(line, in_zone)
    if (events := lines.count("BEGIN:VEVENT")) > MOST_ITEMS:
        raise BadInput(f"The calendar has {events:,} events, and {MOST_ITEMS:,} is the limit. Export a shorter time.")
    if lines.count("BEGIN:VCALENDAR") != lines.count("END:VCALENDAR"):
        raise BadInput("The calendar cannot be read: it has no END:VCALENDAR at the start of a line. Is it cut short?")
    return lines


def _timed(line: str, in_zone: bool) -> str:
    name, colon, value = line.rpartition(":")
    value = value.strip().upper()
    is_rule = name.upper().startswith("RRULE") and value
    # A zone's rule is walked from its first year, which may be 1601.
    if not colon or (is_rule and ("FREQ=YEARLY" if in_zone else "FREQ=") not in value):
        raise BadInput(f"The calendar's line {one_line(line, 80)!r} cannot be read.")
    return re.sub(r'(?i)(?<=;TZID=)"?([^;"]+)"?', _zone, name) + colon + value


def _zone(given: re.Match[str]) -> str:
    """In any letter case, and after a maker's prefix such as /mozilla.org/20050126_1/."""
    return known_zone(given[1]) or known_zone("/".join(given[1].split("/")[-2:])) or given[0]

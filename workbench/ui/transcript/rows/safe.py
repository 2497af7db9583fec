"""Foreign text, made harmless and short enough to lay out within a frame."""

import re

from workbench.core.text import one_line, printable

LONGEST_LINE = 1000
# These reorder or break what is shown, so that a command could read as another.
_DISGUISES = re.compile("[\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def clean(text: str) -> str:
    return _DISGUISES.sub("\ufffd", printable(text))


def brief(text: str, limit: int = 240) -> str:
    return clean(one_line(text, limit))


def clipped(line: str, limit: int = LONGEST_LINE) -> str:
    return line if len(line) <= limit else f"{line[:limit]} [… {len(line) - limit:,} more characters]"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{max(1, round(seconds * 1000))} ms" if seconds > 0 else ""
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"

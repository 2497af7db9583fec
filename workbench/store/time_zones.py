"""Time zones as people name them, from the system's database."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from workbench.core.errors import BadInput
from workbench.core.text import one_line


def checked_zone(given: str) -> str:
    if not (known := known_zone(given)):
        raise BadInput(f"There is no time zone {one_line(given, 60)!r}. Give a name such as Europe/Berlin.")
    return known


def known_zone(given: str) -> str | None:
    """Its proper name, from one in any letter case. A Mac finds "europe/berlin" by itself, and Linux would not."""
    name = "_".join(given.split())
    return _zone_names().get(name.lower()) or (name if is_zone(name) else None)


@cache
def _zone_names() -> dict[str, str]:
    """By their names in lower case."""
    return {name.lower(): name for name in sorted(available_timezones())}


def is_zone(name: str) -> bool:
    try:
        return bool(name and ZoneInfo(name))
    except (LookupError, OSError, ValueError):
        return False

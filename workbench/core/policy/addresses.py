"""Rules on web addresses: `web_fetch:HOST`."""

import re
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

FETCH = "web_fetch"


def host_of(url: str) -> str | None:
    """None for anything but a plain web address, so that no two parsers can differ on where it leads."""
    try:
        parts = urlsplit(url.strip())
        host = (parts.hostname or "").encode("idna").decode().lower().rstrip(".")
    except ValueError:
        return None
    plain = parts.scheme in ("http", "https") and "@" not in parts.netloc and re.fullmatch(r"[\w.:-]+", host)
    return host if plain else None


def likely_host(url: str) -> str | None:
    """Where a lenient reader, such as a browser, would go. Deny and ask rules are read that widely."""
    rest = re.sub(r"(?i)^(?:https?:[/\\]*|[a-z][\w+.-]*://|//)", "", re.sub(r"[\t\r\n]", "", url.strip()))
    return host_of("http://" + unquote(re.split(r"[/\\?#]", rest)[0].rpartition("@")[2]))


def fits_host(pattern: str, host: str | None) -> bool:
    """A rule also holds for the hosts under the one that it names."""
    tool, _, glob = pattern.partition(":")
    if tool != FETCH or not glob or not host:
        return False
    return fnmatchcase(host, glob) or fnmatchcase(host, f"*.{glob}")

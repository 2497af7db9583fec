"""What a person can hand to a maintainer, if they choose to."""

import os
import time
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from workbench.core.text import excerpt
from workbench.diagnostics import logs
from workbench.diagnostics.hiding import anonymous, without_secrets
from workbench.store.home import Home
from workbench.system import about

KEPT = 10
_LOG_LINES = 60
_LONGEST_PART = 20_000


def trace_of(error: BaseException) -> str:
    return "".join(traceback.format_exception(error))


def report(home: Home, trace: str = "", secrets: Iterable[str] = ()) -> str:
    known = list(secrets)
    with suppress(OSError, ValueError):
        known.append(home.webhook_token.read_text("utf-8").strip())
    parts = [f"{about.NAME}, {time.strftime('%Y-%m-%d %H:%M:%S %z')}\n{about.facts()}"]
    for title, text in (("Error", trace.strip()), ("Recent log", "\n".join(logs.recent(home, _LOG_LINES)))):
        if text:
            parts.append(f"{title}:\n{excerpt(anonymous(without_secrets(text, known)), _LONGEST_PART)}")
    return "\n\n".join(parts) + "\n"


def save(home: Home, text: str) -> Path | None:
    """None if it cannot be written."""
    path = logs.folder(home) / f"crash-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.getpid()}.txt"
    try:
        logs.make_folder(home)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(text.encode())
    except OSError:
        return None
    for old in saved(home)[:-KEPT]:
        with suppress(OSError):
            old.unlink()
    return path


def saved(home: Home) -> list[Path]:
    """Oldest first."""
    return sorted(logs.folder(home).glob("crash-*.txt"))

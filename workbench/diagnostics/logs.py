"""One rotating log for all the processes of a home. It tells of the program; a run's own log tells of the run."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from concurrent_log_handler import ConcurrentRotatingFileHandler

from workbench.core.text import excerpt, printable
from workbench.diagnostics.hiding import without_secrets
from workbench.store.home import Home

LARGEST = 2**20
OLDER_FILES = 3
_LONGEST_ENTRY = 12_000

Secrets = Callable[[], Iterable[str]]


def folder(home: Home) -> Path:
    return home.root / "logs"


def path(home: Home) -> Path:
    return folder(home) / "workbench.log"


def make_folder(home: Home) -> None:
    for each in (home.root, folder(home)):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def logging_to(home: Home, who: str, secrets: Secrets = tuple) -> Iterator[None]:
    """`secrets` gives the keys that this process holds beside those in its environment."""
    with suppress(OSError):
        make_folder(home)
    handler, ours = _Handler(home, who, secrets), logging.getLogger("workbench")
    level = ours.level
    ours.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
        ours.setLevel(level)
        with suppress(OSError):
            handler.close()


def recent(home: Home, count: int) -> list[str]:
    """The last lines, from older files too."""
    lines: list[str] = []
    for suffix in ("", *(f".{number}" for number in range(1, OLDER_FILES + 1))):
        if len(lines) < count:
            with suppress(OSError):
                lines[:0] = printable(Path(f"{path(home)}{suffix}").read_text("utf-8", "replace")).splitlines()
    return lines[max(0, len(lines) - count) :]


class _Handler(ConcurrentRotatingFileHandler):
    def __init__(self, home: Home, who: str, secrets: Secrets) -> None:
        # An open file could not be renamed on Windows.
        super().__init__(
            path(home), maxBytes=LARGEST, backupCount=OLDER_FILES, encoding="utf-8", chmod=0o600, keep_file_open=False
        )
        self._who, self._secrets = who, secrets
        self.setFormatter(logging.Formatter())
        # Below a warning, an SDK logs whole requests if its own variable says so.
        self.addFilter(lambda record: record.levelno >= logging.WARNING or record.name.startswith("workbench."))

    def format(self, record: logging.LogRecord) -> str:
        assert self.formatter
        text = excerpt(without_secrets(self.formatter.format(record), list(self._secrets())), _LONGEST_ENTRY)
        when = self.formatter.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return f"{when} {record.levelname} {self._who} [{os.getpid()}] {text}".replace("\n", "\n    ")

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk or a deleted home must not bury the process's last words on standard error."""

"""A log at rest bears the date of its last event. So one `stat` tells whether it is as its writer left it."""

import os
from contextlib import suppress
from pathlib import Path

_SLACK = 0.001  # seconds; the log's clock is finer than most file systems'


def seal(log: Path, last_event_at: float) -> None:
    with suppress(OSError, OverflowError):  # it is then only looked at more closely
        os.utime(log, (last_event_at, last_event_at))


def unseal(log: Path) -> None:
    with suppress(OSError):
        os.utime(log)


def is_sealed(modified_at: float, last_event_at: float) -> bool:
    return abs(modified_at - last_event_at) < _SLACK

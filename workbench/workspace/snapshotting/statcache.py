"""What is known of each file, so that a snapshot reads only those that changed."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

SECOND = 1_000_000_000
_VERSION = 1


class Known(NamedTuple):
    status: tuple[int, int, int, int]  # size, mtime, ctime, inode
    settled: bool  # False: it was read so soon after a write that another could have left the same status
    ref: str
    size: int
    changed_ns: int  # the mtime that a copy should have


Stamps = Mapping[str, Known]  # by path


status_of: Callable[[os.stat_result], tuple[int, int, int, int]] = attrgetter(
    "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
)


def learn(before: Known | None, status: os.stat_result, read_at_ns: int, ref: str, size: int) -> Known:
    # File times move in ticks: some milliseconds, or up to two seconds where they have no fraction.
    tick = SECOND // 20 if status.st_ctime_ns % SECOND else 3 * SECOND
    if before is None:
        changed = status.st_mtime_ns
    elif (before.ref, before.status[1]) == (ref, status.st_mtime_ns):
        changed = before.changed_ns
    else:  # `mv` and `cp -p` bring new bytes with an old mtime, which a build tool would take for no change
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
    settled = 0 < status.st_ctime_ns < read_at_ns - tick  # with no ctime, only reading can tell
    return Known(status_of(status), settled, ref, size, changed)


def written(status: os.stat_result, ref: str) -> Known:
    """Of a file that we have just written and dated back. A later write would date it at its ctime, or after."""
    mtime = status.st_mtime_ns
    settled = mtime + (0 if mtime % SECOND else 3 * SECOND) < status.st_ctime_ns
    return Known(status_of(status), settled, ref, status.st_size, mtime)


def load(file: Path) -> dict[str, Known]:
    """Empty if it is missing or damaged, which only costs time."""
    try:
        version, rows = json.loads(file.read_bytes())
        if version == _VERSION:
            return {path: Known(tuple(row[0]), *row[1:]) for path, row in rows.items()}
    except (OSError, ValueError, TypeError, LookupError, AttributeError):
        pass
    return {}


def save(file: Path, known: Stamps) -> None:
    part = file.with_name(f"{file.name}.part")
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        part.touch(0o600)
        part.write_bytes(json.dumps([_VERSION, known], separators=(",", ":"), check_circular=False).encode())
        part.replace(file)

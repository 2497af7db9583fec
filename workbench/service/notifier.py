"""Which runs' folders have been touched, as far as the system tells."""

import errno
import math
import time
from contextlib import suppress

try:
    from inotify_simple import INotify, flags
except ImportError:  # not Linux
    INotify = None

Interest = tuple[int, str]  # the system's number for a folder, and a name in it or "" for all


class Notifier:
    """All runs share one inotify instance, and those who watch the same folder share its watch."""

    def __init__(self) -> None:
        self._inotify = None
        with suppress(OSError):
            self._inotify = INotify() if INotify else None
        self._runs: dict[int, dict[str, set[str]]] = {}
        self._interests: dict[str, tuple[Interest, ...]] = {}

    def listen(self, folder: str, name: str) -> Interest | None:
        """Raises OSError if the system cannot report on this folder, which must then be polled."""
        if self._inotify is None:
            raise OSError("no inotify")
        changes = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        try:
            return self._inotify.add_watch(folder, changes | flags.MOVE_SELF | flags.ONLYDIR), name
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
                return None  # the folder above tells when that changes
            raise

    def keep(self, run: str, interests: set[Interest]) -> None:
        """In place of those that it had."""
        for number, name in interests:
            self._runs.setdefault(number, {}).setdefault(name, set()).add(run)
        for number, name in set(self._interests.pop(run, ())) - interests:
            names = self._runs[number]
            names[name].discard(run)
            if not names[name]:
                del names[name]
            if not names and self._inotify:
                del self._runs[number]
                with suppress(OSError):  # it went with its folder
                    self._inotify.rm_watch(number)
        if interests:
            self._interests[run] = tuple(interests)

    def touched(self, seconds: float) -> set[str]:
        """Waits so long at most."""
        if self._inotify is None:
            time.sleep(seconds)
            return set()
        runs: set[str] = set()
        for number, name in {
            (event.wd, event.name) for event in self._inotify.read(math.ceil(seconds * 1000), read_delay=20)
        }:
            if number < 0:  # the system's queue has overflowed
                return set(self._interests)
            names = self._runs.get(number, {})
            runs.update(*((names.get(name, ()), names.get("", ())) if name else names.values()))
        return runs

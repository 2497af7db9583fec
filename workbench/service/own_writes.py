"""What the service reads in a run's log, without loading its events' models: above all, which writes were its own."""

import json
import math
import os
import sqlite3
from collections.abc import Generator
from contextlib import closing, suppress
from itertools import takewhile
from typing import Any

from workbench.store.home import Home
from workbench.store.locks import owner
from workbench.store.log.bodies import unpack

_TICK = 0.011  # a file's ctime lags the clock by up to this
_BOUNDS = ("tool_started", "check_started", "turn_started", "run_resumed", "woke_up", "sleep_began")
_WRITING = ("tool_finished", "agent_left", "files_rolled_back", "round_recorded", "check_finished")


def came_to_rest(home: Home, run: str) -> bool:
    """Whether its last event ended it or put it to sleep."""
    return _latest(home, run, "kind", "1") in ("run_ended", "sleep_began")


class OwnWrites:
    """A file is the run's own if it last changed while one of its calls or background processes could write there."""

    def __init__(self, home: Home, run: str, summary: dict[str, Any], since: float) -> None:
        self._workspace = os.path.realpath(summary["workspace"])
        self._confined = (summary.get("protection") or {}).get("level") == "sandbox"
        self._spans: list[tuple[float, float, str]] = []  # with the call's command or path
        self._removed: dict[str, bool] = {}  # by the run itself, of the paths that its snapshots saw change
        self._theirs: dict[str, float] = {}  # when a snapshot last found somebody else's change to a path
        fields = (
            "json_extract(unpack(body), '$.role', '$.unasked', '$.subject', '$.background', '$.cause', '$.changes')"
        )
        kinds = (*_BOUNDS, *_WRITING, "snapshot_taken")
        query = f"SELECT at, kind, {fields} FROM events WHERE +kind IN {kinds} ORDER BY seq DESC"
        events = []
        with suppress(sqlite3.Error), closing(_rows(home, run, query)) as rows:
            events = list(takewhile(lambda row: row[0] >= since, rows))
        writable = "json_extract(unpack(body), '$.config.sandbox.writable')"
        self._writable = json.loads(_latest(home, run, writable, "kind IN ('run_created', 'run_forked')") or "[]")
        before = f"+kind IN ('snapshot_taken', 'sleep_began') AND at < {since!r}"
        start, previous, running = (
            since,
            "tool_started",
            _latest(home, run, "json_extract(unpack(body), '$.background')", before),
        )
        for at, kind, values in reversed(events):
            role, unasked, subject, background, cause, changes = json.loads(values)
            own = running or bool(background) or self._could_write(kind, previous, role, bool(unasked))
            if own:
                self._spans.append((start - _TICK, at, subject or ""))
            for change in changes or ():
                self._removed[change["path"]] = own and change["change"] == "deleted"
                if not own and (self._confined or cause != "audit"):
                    self._theirs[change["path"]] = at
            running = bool(background) if kind in ("snapshot_taken", "sleep_began") else running
            start, previous = at, kind
        if running and owner(home.worker_lock(run)):  # it waits for a person, and its processes go on
            self._spans.append((start - _TICK, math.inf, ""))

    def wrote(self, path: str, at: float) -> bool:
        # A file's clock is too coarse to place a change just before or after a call, but the snapshots are not.
        if self._theirs and at <= self._theirs.get(_below(self._workspace, path), 0):
            return False
        anywhere = not self._confined or any(_below(folder, path) for folder in (self._workspace, *self._writable))
        return any(start <= at <= end and (anywhere or path in subject) for start, end, subject in self._spans)

    def removed(self, path: str) -> bool:
        if (inside := _below(self._workspace, path)) in self._removed:
            return self._removed[inside]
        folder = os.path.dirname(path)
        while not os.path.exists(folder):
            folder = os.path.dirname(folder)
        return self.wrote(path, os.stat(folder).st_ctime)

    def _could_write(self, kind: str, previous: str, role: str | None, unasked: bool) -> bool:
        if kind == "tool_finished":  # one that was denied never started
            return (unasked or previous == "tool_started") and (role == "executor" or not self._confined)
        return kind in _WRITING and (kind != "check_finished" or not self._confined)


def _below(folder: str, path: str) -> str:
    """The path from that folder on, as snapshots spell it; empty if it lies elsewhere."""
    real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    return os.path.relpath(real, folder).replace(os.sep, "/") if real.startswith(folder + os.sep) else ""


def _latest(home: Home, run: str, value: str, where: str) -> Any:
    with suppress(sqlite3.Error):
        for (found,) in list(_rows(home, run, f"SELECT {value} FROM events WHERE {where} ORDER BY seq DESC LIMIT 1")):
            return found
    return None


def _rows(home: Home, run: str, query: str) -> Generator[Any, None, None]:
    with closing(sqlite3.connect(f"{home.log(run).as_uri()}?mode=ro", uri=True)) as connection:
        connection.create_function("unpack", 1, unpack)
        yield from connection.execute(query)

"""The index of runs, read again only where it has changed. A window asks each second, maybe among thousands."""

import json
import threading
import time
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from workbench.client.processes.link import Link
from workbench.client.stored.upkeep import Upkeep
from workbench.core.summary import Summary

_PAGE = 500  # rows to a query, since no worker can write to the index while it is read
_SETTLED_SECONDS = 2.5  # a file system's clock may be this coarse, so a younger stamp can hide a second write
# One row for all runs: Python's SQLite gives up the interpreter's lock at each row, and must then wait to get it back.
_ENTRIES = "SELECT json_group_object(id, CAST(last_seq AS INTEGER) * 2 + (going OR fault NOT NULL)) FROM runs"
_SUMMARIES = (
    "SELECT json_group_object(id, CAST(summary AS TEXT)) FROM runs WHERE id IN (SELECT value FROM json_each(?))"
)


class Listing:
    def __init__(self, link: Link) -> None:
        self._link, self._lock = link, threading.Lock()
        self._stamp: tuple[int, ...] | None = None
        self._versions: dict[str, int] = {}  # by run; odd while it is going or has a fault
        self._summaries: dict[str, Summary] = {}
        self._last_seqs: dict[str, int] = {}
        self._upkeep = Upkeep(link)
        self._ordered: list[Summary] = []
        self._going: list[int] = []  # places in that order

    def runs(self) -> list[Summary]:
        """Newest first. A run that rests is the same object as last time, so lists compare quickly."""
        with self._lock:
            if (stamp := self._settled_stamp()) is None or stamp != self._stamp:
                self._read()
                self._stamp = stamp
            if mended := set(self._upkeep.tend(self._last_seqs, self._summaries)):
                self._versions = {run: version for run, version in self._versions.items() if run not in mended}
                self._read()
            runs, going, troubled = list(self._ordered), self._going, dict(self._upkeep.troubled)
        if troubled:
            unsettled = {runs[place].id for place in going} - troubled.keys()
            runs = [*(run for run in runs if run.id not in troubled), *troubled.values()]
            runs.sort(key=lambda run: run.created_at, reverse=True)
            going = [place for place, run in enumerate(runs) if run.going or run.id in unsettled]
        for place in going:
            runs[place] = self._link.present(runs[place])
        return runs

    def _settled_stamp(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            found = self._link.home.control.stat()
            if time.time() - found.st_mtime > _SETTLED_SECONDS:
                return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
        return None

    def _read(self) -> None:
        versions: dict[str, int] = self._query(_ENTRIES)
        if versions == self._versions:
            return
        changed = [run for run, version in versions.items() if self._versions.get(run) != version]
        summaries = {run: summary for run, summary in self._summaries.items() if run in versions}
        for start in range(0, len(changed), _PAGE):
            for run, text in self._query(_SUMMARIES, json.dumps(changed[start : start + _PAGE])).items():
                try:
                    summaries[run] = Summary.model_validate_json(text)
                except ValidationError:
                    summaries.pop(run, None)  # the upkeep writes it again
        order = sorted(summaries, key=lambda run: summaries[run].created_at, reverse=True)
        self._versions, self._summaries, self._ordered = versions, summaries, [summaries[run] for run in order]
        self._last_seqs = {run: version // 2 for run, version in versions.items()}
        self._going = [place for place, run in enumerate(order) if versions[run] % 2]

    def _query(self, query: str, *values: str) -> dict[str, Any]:
        rows = self._link.control.read(query, *values)
        return dict(json.loads(rows[0][0])) if rows else {}

"""Holds the index against the logs on the disk: it mends the rows that are lost or wrong, and names damaged runs.

Only a log that is not as its writer left it is opened, so among thousands this costs two system calls for each.
"""

import os
import time
from collections.abc import Mapping

from workbench.client.processes.link import Link
from workbench.client.stored.reindexing import reindex
from workbench.client.stored.soundness import look_at, unopened
from workbench.core.summary import Summary
from workbench.store.database import Damaged, Newer, StoreError
from workbench.store.locks import owner
from workbench.store.log.seal import is_sealed, seal

Stamp = tuple[float, int] | None  # a log's date and size; None: it is missing or may not be read
_RUNS_A_SECOND = 200  # so 2,000 runs are gone through every ten seconds
# After a restore, no log has its date. Beyond this many and this long, the rest wait for the next listing.
_AT_LEAST, _SECONDS = 12, 0.3


class Upkeep:
    def __init__(self, link: Link) -> None:
        self._home, self._control = link.home, link.control
        self.troubled: dict[str, Summary] = {}
        self._judged: dict[str, tuple[Stamp, Summary | None]] = {}  # the log and the row that were last looked at
        self._due = 0.0

    def tend(self, indexed: Mapping[str, int], summaries: Mapping[str, Summary]) -> list[str]:
        """`indexed` holds each row's last seq, and `summaries` the rows that can be read. Returns the mended runs."""
        if time.monotonic() < self._due:
            return []
        unlisted = [run for run in self._home.run_ids() if run not in indexed and self._home.is_made(run)]
        suspects = self._suspects([*indexed, *unlisted], summaries)
        self.troubled = {run: summary for run, summary in self.troubled.items() if run in suspects}
        news = [run for run, stamp in suspects.items() if self._judged.get(run) != (stamp, summaries.get(run))]
        news.sort(key=lambda run: suspects[run] or (float("inf"), 0), reverse=True)
        found, deadline = list[Summary](), time.monotonic() + _SECONDS
        for place, run in enumerate(news):
            row = summaries.get(run)
            if row and ((place >= _AT_LEAST and time.monotonic() > deadline) or owner(self._home.worker_lock(run))):
                continue
            if (summary := self._judge(run, suspects[run], row)) and (not row or row.last_seq != summary.last_seq):
                found.append(summary)
        # A run that awaits another comes after it, or it would hear that the other was deleted.
        for summary in sorted(found, key=lambda run: (bool(run.triggers.after_runs), run.created_at)):
            self._judged.pop(summary.id, None)
            reindex(self._home, self._control, summary, indexed.get(summary.id))
        self._due = time.monotonic() + len(indexed) // _RUNS_A_SECOND
        return [summary.id for summary in found]

    def _suspects(self, runs: list[str], summaries: Mapping[str, Summary]) -> dict[str, Stamp]:
        suspects, folder = dict[str, Stamp](), str(self._home.runs)
        for run in runs:
            log = f"{folder}/{run}/log.db"  # a Path for each would take longer than the call
            try:
                status = os.stat(log)
            except (OSError, ValueError):
                suspects[run] = None
                continue
            if not os.access(log, os.R_OK):
                suspects[run] = None
            elif run not in summaries or not is_sealed(status.st_mtime, summaries[run].updated_at):
                suspects[run] = status.st_mtime, status.st_size
        return suspects

    def _judge(self, run: str, stamp: Stamp, row: Summary | None) -> Summary | None:
        try:
            summary = look_at(self._home, run)
        except StoreError as error:
            self.troubled[run] = unopened(self._home, run, row, error)
            if isinstance(error, Damaged | Newer):  # any other cause may pass by itself
                self._judged[run] = stamp, row
            return None
        self._judged[run] = stamp, row
        if summary.trouble:
            self.troubled[run] = summary
        else:
            self.troubled.pop(run, None)
            seal(self._home.log(run), summary.updated_at)
        return summary

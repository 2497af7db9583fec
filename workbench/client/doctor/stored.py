"""Reads all that the runs have stored: every event, and every object that one names."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import closing

from workbench.client.doctor.findings import Check, Finding
from workbench.client.stored.soundness import note_damage
from workbench.client.workbench import Workbench
from workbench.core.text import count
from workbench.exchange.bundle.refs import named
from workbench.store.database import RESTORE, Damaged, Newer, StoreError, salvage_words
from workbench.store.home import Home
from workbench.store.log.reader import LogReader
from workbench.store.objects import CHUNK, MissingObject, ObjectStore
from workbench.store.upgrading import BACKUPS
from workbench.workspace.snapshotting.trees import read_tree

_SECONDS = 20.0  # a large home is read in part, the newest runs first


def stored_runs(workbench: Workbench, check: Check) -> Iterator[Finding]:
    home, reader, whole, unread = workbench.home, _Reader(workbench.home), 0, 0
    try:
        runs = workbench.runs()
    except StoreError:  # the data folder's own check says so
        return
    for run in sorted(runs, key=lambda run: not run.trouble):
        name = f"Run {run.id}"
        try:
            reader.read(run.id)
        except TimeoutError:
            unread += 1
        except Newer as error:
            yield check.found("warning", str(error), "It is kept as it is.", name=name)
        except StoreError as error:
            if isinstance(error, Damaged):
                note_damage(home, run.id, str(error))
            yield check.found("problem", str(error), f"`workbench delete {run.id}` removes the run.", name=name)
        else:
            note_damage(home, run.id, None)
            whole += 1
    more = f" There was no time for {unread:,} more." if unread else ""
    yield check.found("ok", f"{count(whole, 'run')} read in full, with nothing missing.{more}")
    for kept in home.damaged_controls():
        mend = "Look over `workbench memory list`, and then delete that file."
        yield check.found("warning", salvage_words(kept), mend, name="Control database")
    if backups := [*home.root.glob(BACKUPS), *home.runs.glob(f"*/{BACKUPS}")]:
        detail = f"Upgrades left {count(len(backups), 'backup')}, such as {backups[0]}. They may be deleted."
        yield check.found("ok", detail, name="Backups")


class _Reader:
    def __init__(self, home: Home) -> None:
        self._home, self._objects, self._deadline = home, ObjectStore(home.objects), time.monotonic() + _SECONDS
        self._sound: set[tuple[str, str]] = set()  # runs share most of their objects

    def read(self, run: str) -> None:
        ahead: set[tuple[str, str]] = set()
        with closing(LogReader(self._home.log(run))) as log:
            self._mind_the_time()
            log.require_whole()
            for record in log.records():
                self._mind_the_time()
                ahead.update(named(record.event))
            log.state()
            if (said := log.query("PRAGMA quick_check(1)")[0][0]) != "ok":
                raise Damaged(f"The log {log.path} is damaged: {' '.join(said.split())}. {RESTORE}")
        seen = set[tuple[str, str]]()
        while ahead:
            if (each := ahead.pop()) not in seen and each not in self._sound:
                seen.add(each)
                ahead.update(self._within(*each))
        self._sound |= seen

    def _within(self, kind: str, ref: str) -> list[tuple[str, str]]:
        self._mind_the_time()
        try:
            self._verify(ref)
            entries = read_tree(self._objects, ref).values() if kind == "tree" else ()
        except (MissingObject, OSError) as error:
            path = self._home.objects / ref[:2] / ref[2:80]
            raise Damaged(f"A file or snapshot that it stored is missing or damaged: {path}. {RESTORE}") from error
        kinds = {"file": "blob", "folder": "tree"}
        return [(kinds[entry.kind], entry.ref) for entry in entries if entry.kind in kinds]

    def _verify(self, ref: str) -> None:
        with self._objects.open(ref) as file:
            digest = hashlib.sha256()
            while chunk := file.read(CHUNK):
                digest.update(chunk)
            if digest.hexdigest() != ref:
                # The store trusts only what is read-only. So nothing copies this any more, and a new one replaces it.
                os.chmod(file.name, 0o600)
                raise MissingObject(ref)

    def _mind_the_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise TimeoutError

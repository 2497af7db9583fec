"""Rows as JSON lines, laid out so that `datasets` infers types that fit the whole file."""

import hashlib
import json
import shutil
from typing import IO

from workbench.core.messages import Json
from workbench.exchange.training.chat import loadable, without_ids
from workbench.exchange.training.report import Report

_CHATS = ("prompt", "completion", "chosen", "rejected")


class Lines:
    """Counts rows, and writes them if it has files. `spare` holds those with no reward until the end."""

    def __init__(self, report: Report, files: tuple[IO[bytes], IO[bytes]] | None) -> None:
        self._report, self._files = report, files
        self._seen: set[bytes] = set()
        self._first_unrewarded: Json | None = None
        self._begun = False

    def add(self, row: Json) -> None:
        report = self._report
        if not loadable(row):
            report.skipped["unloadable"] += 1
            return
        # Equal steps with their own outcomes are separate evidence, but an example teaches nothing twice.
        if report.kind != "steps" and not self._is_new(row):
            report.skipped["duplicate"] += 1
            return
        report.rows += 1
        report.scripted += row["scripted"]
        report.imported += row["imported"]
        if not self._files:
            return
        if row["reward"] is not None:  # these go first: a column that begins as nulls can take no number later
            self._write(row)
        elif self._first_unrewarded is None:
            self._first_unrewarded = row
        else:
            self._files[1].write(_line(row))

    def finish(self) -> None:
        if self._files and self._first_unrewarded:
            self._write(self._first_unrewarded)
            self._files[1].seek(0)
            shutil.copyfileobj(self._files[1], self._files[0])

    def _is_new(self, row: Json) -> bool:
        essence = [row["tools"], *(without_ids(row[name]) for name in _CHATS if name in row)]
        digest = hashlib.blake2s(json.dumps(essence).encode(), digest_size=16).digest()
        new = digest not in self._seen
        self._seen.add(digest)
        return new

    def _write(self, row: Json) -> None:
        assert self._files
        if not self._begun:
            # `datasets` keeps messages as JSON only if their keys differ within the file's first 10 MB. Otherwise it
            # makes structs of them, which turn dates into timestamps and refuse the arguments of any later tool.
            row = row | {name: [row[name][0] | {"first": True}, *row[name][1:]] for name in _CHATS if row.get(name)}
        self._begun = True
        self._files[0].write(_line(row))


def _line(row: Json) -> bytes:
    return json.dumps(row).encode() + b"\n"  # in ASCII, so that no reader sees a line end inside a text

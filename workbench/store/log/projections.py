"""The indexes of a log, made from its events alone and written in their transaction."""

import sqlite3
from collections.abc import Sequence
from typing import Literal, NamedTuple

from workbench.core import events as e
from workbench.core.messages import Role
from workbench.store.log.searchable import labels_of, spaced, text_of

# Contentless, since the events hold the text already; without sizes, since hits come newest first and are not ranked.
WORDS = "CREATE VIRTUAL TABLE words USING fts5(text, labels, content='', columnsize=0)"
ANY_PATH = ""  # stands for the paths that an event had no room to list

Lane = Role | Literal["checks", ""]
Mark = Literal["round", "gate", "passed", "failed", "regression", "person", "fork", "files", "their_audit"]


class Pulse(NamedTuple):
    """From this event on: who is at work, and all that has been spent."""

    seq: int = 0
    lane: Lane = ""
    tokens: int = 0
    nano_usd: int = 0


def project(connection: sqlite3.Connection, records: Sequence[e.Record]) -> None:
    words = [(r.seq, spaced(text), labels_of(r).tokens()) for r in records if (text := text_of(r.event))]
    connection.executemany("INSERT INTO words (rowid, text, labels) VALUES (?, ?, ?)", words)
    marks = [(mark, record.seq) for record in records if (mark := mark_of(record))]
    touches = [(path, record.seq) for record in records for path in _touched(record.event)]
    marks += [("files", seq) for seq in {seq for _, seq in touches}]
    connection.executemany("INSERT INTO marks (mark, seq) VALUES (?, ?)", marks)
    connection.executemany("INSERT INTO touches (path, seq) VALUES (?, ?)", touches)
    latest = connection.execute("SELECT seq, lane, tokens, nano_usd FROM pulses ORDER BY seq DESC LIMIT 1").fetchone()
    pulses = [Pulse(*latest or ())]
    for record in records:
        if (pulse := _pulse(pulses[-1], record.event)) != pulses[-1]:
            pulses.append(pulse._replace(seq=record.seq))
    connection.executemany("INSERT INTO pulses (seq, lane, tokens, nano_usd) VALUES (?, ?, ?, ?)", pulses[1:])


def mark_of(record: e.Record) -> Mark | None:
    match event := record.event:
        case e.RoundStarted():
            return "round"
        case e.GateOpened() | e.QuestionAsked():
            return "gate"
        case e.VerdictReached():
            return "passed" if event.verdict.passed else "failed"
        case e.VerdictImported():
            return "their_audit"
        case e.FactBroken():
            return "regression"
        case e.SnapshotTaken():
            return "person" if event.changed and not event.background else None
        case e.RunForked():
            return "fork"
        case e.FilesRolledBack():
            return "person"
        case e.RunCreated() | e.PauseRequested() | e.RunResumed() | e.RunHeld() | e.RollbackRequested():
            return None
    return "person" if record.author == "person" else None


def _touched(event: e.Event) -> set[str]:
    if not isinstance(event, e.FilesEvent) or not event.before or not event.tree or event.before == event.tree:
        return set()
    listed = {change.path for change in event.changes}
    return listed if listed and event.changed <= len(event.changes) else {ANY_PATH}


def _pulse(pulse: Pulse, event: e.Event) -> Pulse:
    match event:
        case e.TurnStarted():
            return pulse._replace(lane=event.role)
        case e.CheckStarted():
            return pulse._replace(lane="checks")
        case e.Billed():
            return Pulse(
                pulse.seq, event.role, pulse.tokens + event.usage.total, pulse.nano_usd + (event.nano_usd or 0)
            )
        case e.TurnEnded() | e.RoundStarted() | e.RunEnded():
            return pulse._replace(lane="")
    return pulse

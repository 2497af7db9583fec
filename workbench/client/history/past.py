"""A run as it was after any event: its state, its files, and what changed between two points."""

import os
import posixpath
from bisect import bisect_left
from typing import NamedTuple

from workbench.client.describe import describe
from workbench.client.run import Run
from workbench.core import events as e
from workbench.core.errors import BadInput
from workbench.core.inputs.amounts import parse_count
from workbench.core.messages import ToolCall
from workbench.core.state import State
from workbench.core.summary import Summary, summarise
from workbench.core.text import count, one_line
from workbench.store.log.index import round_of

Trees = tuple[str, str]  # before, and after
_STRIDE = 32


class Moment(NamedTuple):
    state: State
    summary: Summary


def parse_seq(run: Run, text: str) -> int:
    return record(run, parse_count(text)).seq


def record(run: Run, seq: int) -> e.Record:
    last = run.log.last_seq()
    if not 1 <= seq <= last or not (found := run.log.after(seq - 1, 1, through=seq)):
        raise BadInput(f"Run {run.id} has no event {seq}. Its events are 1 to {last}.")
    return found[0]


def moment(run: Run, seq: int, known: State | None = None) -> Moment:
    state = run.log.state(seq, known)
    return Moment(state, summarise(run.id, state))


def latest(run: Run, kind: type[e.Event], through: int) -> e.Record | None:
    return next(iter(run.log.before(through + 1, 1, kinds=[kind.kind])), None)


def title(record: e.Record) -> str:
    """One line for any event, even one that the transcript does not show."""
    match event := record.event:
        case e.ToolFinished() | e.ToolStarted():
            failed = isinstance(event, e.ToolFinished) and event.outcome != "ok" and f" → {event.outcome}"
            return f"{event.role} › {event.tool} {one_line(event.subject)}".rstrip() + (failed or "")
        case e.ModelReplied():
            tools = dict.fromkeys(block.name for block in event.blocks if isinstance(block, ToolCall))
            return one_line(f"The {event.role} {'calls ' + ', '.join(tools) if tools else 'replies'}")
        case e.ModelRequested():
            return f"The {event.role}'s model is called"
        case e.TurnStarted():
            return f"The {event.role} starts"
        case e.CheckStarted():
            return f"Check starts: {one_line(event.check)}"
    line = describe(record)
    return one_line(line.title, 200) if line else event.kind.replace("_", " ").capitalize()


def step(run: Run, seq: int, *, forward: bool) -> int:
    """The nearest event that a person would notice; failing that, the log's end."""
    while page := run.log.after(seq, _STRIDE) if forward else run.log.before(seq, _STRIDE)[::-1]:
        for each in page:
            seq = each.seq
            if isinstance(each.event, e.TurnStarted) or describe(each):
                return seq
    return seq


def tree_at(run: Run, seq: int) -> str | None:
    """Before its first snapshot, a run's files are those that the snapshot found."""
    return run.log.state(seq).tree or run.state().first_tree


def between(run: Run, first: int, last: int) -> Trees | None:
    before, after = tree_at(run, first), tree_at(run, last)
    return (before, after) if before and after else None


def of_round(run: Run, number: int, through: int) -> Trees | None:
    rounds = round_of(run.log, through)
    if not 1 <= number <= rounds:
        raise BadInput(f"There is no round {number}: the run has {count(rounds, 'round')}.")
    seqs = range(1, through + 1)
    start, end = (1 + bisect_left(seqs, n, key=lambda seq: round_of(run.log, seq)) for n in (number, number + 1))
    return between(run, start, min(end, through))


def of_call(run: Run, seq: int) -> Trees | None:
    """`seq` is the call's start or its result."""
    event = record(run, seq).event
    if isinstance(event, e.ToolStarted):
        results = run.log.after(seq, 1, kinds=[e.ToolFinished.kind])
        if not results:
            raise BadInput(f"The call at event {seq} has not finished.")
        event = results[0].event
    if not isinstance(event, e.FilesEvent):
        raise BadInput(f"Event {seq} is a {event.kind}, not a tool call.")
    return (event.before, event.tree) if event.before and event.tree else None


def inside(run: Run, path: str) -> str:
    """A path as snapshots spell it; "" is the workspace itself."""
    root = run.state().config.workspace
    found = posixpath.relpath(posixpath.join(root, os.path.expanduser(path) if path.startswith("~/") else path), root)
    if found.partition("/")[0] == "..":
        raise BadInput(f"{path} is outside the run's folder, {root}.")
    return "" if found == "." else found

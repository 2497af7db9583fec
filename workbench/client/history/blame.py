"""For each line of a file: the step that wrote it, with its contract and verdict."""

from dataclasses import dataclass
from typing import Literal

from workbench.client.history import files, past
from workbench.client.run import Run
from workbench.core import events as e
from workbench.core.deciding.sharing import is_persons
from workbench.core.errors import BadInput
from workbench.core.imported import refuse_foreign
from workbench.core.text import one_line
from workbench.store.log.index import last_touch
from workbench.workspace.changes.linediff import edits
from workbench.workspace.snapshotting import trees


@dataclass(frozen=True)
class Origin:
    by: Literal["start", "call", "person", "process"]  # "process": one of the agent's, or the person meanwhile
    title: str
    path: str  # the file's name then
    seq: int | None = None
    round: int | None = None
    tool: str | None = None
    call_id: str | None = None
    node: str | None = None
    contract: str | None = None  # its goal
    contract_seq: int | None = None
    passed: bool | None = None  # None: not audited, or not yet
    verdict_seq: int | None = None

    @property
    def verdict(self) -> str:
        if self.passed is None:
            return "not audited" if self.by == "call" else ""
        return "verified" if self.passed else "failed its audit"


@dataclass(frozen=True)
class Blame:
    path: str
    lines: list[str]
    origins: list[Origin]  # one for each line


def blame(run: Run, path: str, at: int) -> Blame:
    """Walks back through the steps that touched the file, until every line has its origin."""
    refuse_foreign(run.state(), "show files")
    if (tree := past.tree_at(run, at)) is None:
        raise BadInput("The run has not looked at its files yet.")
    entry = files.entry_at(run, tree, path)
    lines = after = files.lines(run, entry, path)
    sought = {number: number for number in range(len(lines))}  # by its place in `after`: its place in `lines`
    found: dict[int, Origin] = {}
    name, seq = path, at + 1
    while sought and (seq := last_touch(run.log, name, seq) or 0):
        record = past.record(run, seq)
        step = record.event
        assert isinstance(step, e.FilesEvent) and step.before and step.tree
        old = trees.find(run.objects, step.before, name)
        if old is None and (source := _renamed_from(run, (step.before, step.tree), name, entry)):
            name = source
        elif old is None or old.ref != entry.ref:
            before = _text(run, old)
            kept = _kept(before, after)
            if written := [line for place, line in sought.items() if place not in kept]:
                found |= dict.fromkeys(written, _origin(run, record, name, at))
            sought = {kept[place]: line for place, line in sought.items() if place in kept}
            after, entry = before, old or entry
    start = Origin("start", "Before the run", name)
    return Blame(path, lines, [found.get(number, start) for number in range(len(lines))])


def _text(run: Run, entry: trees.Entry | None) -> list[str]:
    try:
        return files.lines(run, entry, "") if entry else []
    except BadInput:
        return []  # it was no text, so every line is new


def _kept(before: list[str], after: list[str]) -> dict[int, int]:
    """By its place in `after`: where an unchanged line stood in `before`."""
    kept: dict[int, int] = {}
    old = new = 0
    for edit in edits(before, after):
        kept.update(zip(range(new, edit.new.start), range(old, edit.old.start), strict=True))
        old, new = edit.old.stop, edit.new.stop
    return kept | dict(zip(range(new, len(after)), range(old, len(before)), strict=True))


def _renamed_from(run: Run, step: past.Trees, path: str, entry: trees.Entry) -> str | None:
    gone = [change.path for change in run.changes(*step) if change.change == "deleted"]
    gone.sort(key=lambda other: other.rpartition("/")[2] != path.rpartition("/")[2])  # a moved folder keeps its names
    return next((p for p in gone if (old := trees.find(run.objects, step[0], p)) and old.ref == entry.ref), None)


def _origin(run: Run, record: e.Record, path: str, at: int) -> Origin:
    event, seq, number = record.event, record.seq, record.round
    if isinstance(event, e.SnapshotTaken):
        if is_persons(run.log.state(seq - 1), event.cause):
            return Origin("person", "Edited by you", path, seq, number)
        return Origin("process", "Changed by you or by a process of the agent's", path, seq, number)
    if isinstance(event, e.AgentLeft):
        return Origin("process", "Changed by the agent, outside any logged call", path, seq, number)
    if not isinstance(event, e.ToolFinished):
        return Origin("person", past.title(record), path, seq, number)
    title = f"{event.tool} {one_line(event.subject, 200)}".rstrip()
    assigned = past.latest(run, e.ContractAssigned, seq)
    if not assigned or not isinstance(assigned.event, e.ContractAssigned):
        return Origin("call", title, path, seq, number, event.tool, event.call_id)
    contract, passed, verdict_seq = assigned.event.contract, None, None
    for judged in run.log.after(seq, 1, kinds=[e.VerdictReached.kind], through=at):
        assert isinstance(judged.event, e.VerdictReached)
        if judged.round == number and judged.event.verdict.node == contract.node:
            passed, verdict_seq = judged.event.verdict.passed, judged.seq
    call = (seq, number, event.tool, event.call_id)
    return Origin("call", title, path, *call, contract.node, contract.goal, assigned.seq, passed, verdict_seq)

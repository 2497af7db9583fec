"""Turns runs into a file of training data."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from workbench.client.exchanging.redacting import redactor_for
from workbench.client.starting.copying import Progress
from workbench.client.workbench import Workbench
from workbench.core.errors import BadInput, WorkbenchError
from workbench.core.events import Record
from workbench.core.messages import Json, Role
from workbench.core.summary import Summary
from workbench.exchange.redacting import Redactor
from workbench.exchange.training.chat import Chat
from workbench.exchange.training.examples import labelled, supervised
from workbench.exchange.training.family import Family
from workbench.exchange.training.lines import Lines
from workbench.exchange.training.pairs import preferences
from workbench.exchange.training.reading import read_turns
from workbench.exchange.training.report import Kind, Report
from workbench.exchange.training.steps import Turn
from workbench.exchange.writing import destination, replacing
from workbench.store.objects import ObjectStore

_DAMAGE = (ValueError, LookupError, StopIteration, AssertionError)  # of events that do not fit together


@dataclass(frozen=True)
class DatasetSpec:
    kind: Kind
    runs: Sequence[str]  # whole ids
    roles: Sequence[Role] = ("executor",)
    rewards: Mapping[str, float] = field(default_factory=dict)  # by run
    whole_turns: bool = False


class NoRows(BadInput):
    """`datasets` cannot load an empty file, so none is written."""

    def __init__(self, report: Report) -> None:
        reasons = (f"{number:,} skipped: {why}." for number, why in report.reasons())
        super().__init__("\n".join(["There are no rows, so no file was written.", *reasons, *report.cautions()]))
        self.report = report


class CalledOff(Exception):
    """For `progress` to raise. Any WorkbenchError would read as a damaged run."""


def count_dataset(workbench: Workbench, spec: DatasetSpec, progress: Progress | None = None) -> Report:
    """What `write_dataset` would write. `progress` counts runs."""
    report = Report(spec.kind)
    _fill(workbench, spec, report, Lines(report, None), progress)
    return report


def write_dataset(
    workbench: Workbench, spec: DatasetSpec, path: str | Path, progress: Progress | None = None
) -> Report:
    """Whole or not at all."""
    report, target = Report(spec.kind), destination(path, workbench.home.root)
    with replacing(target) as file, tempfile.TemporaryFile(dir=target.parent) as spare:
        lines = Lines(report, (file, spare))
        _fill(workbench, spec, report, lines, progress)
        if not report.rows:
            raise NoRows(report)
        lines.finish()
    return report


def _fill(workbench: Workbench, spec: DatasetSpec, report: Report, lines: Lines, progress: Progress | None) -> None:
    if spec.whole_turns and spec.kind != "sft":
        raise BadInput("Only supervised examples can be whole turns.")
    chosen, objects = set(spec.runs), ObjectStore(workbench.home.objects)
    families = _families(workbench.runs(), spec.runs)
    done, total, met = 0, sum(map(len, families)), set[str]()

    def tick() -> None:
        if progress:
            progress(done, total)

    for runs in families:
        turns, secrets = list[Turn](), set[str]()
        for run_id in runs:
            try:
                own, hidden = _read(workbench, run_id, spec.rewards.get(run_id), tick)
            except WorkbenchError as error:
                report.unreadable[run_id] = str(error)
            else:
                turns += own
                secrets.update(hidden)
                report.runs += run_id in chosen
            done += 1
        chat = Chat(objects.get, Redactor(secrets).text)
        for row in _rows(Family(turns, chosen, spec.roles, chat, report.skipped, met), spec):
            tick()
            lines.add(row)
    tick()


def _rows(family: Family, spec: DatasetSpec) -> Iterator[Json]:
    if spec.kind == "sft":
        return supervised(family, whole_turns=spec.whole_turns)
    return preferences(family) if spec.kind == "preference" else labelled(family)


def _read(
    workbench: Workbench, run_id: str, reward: float | None, tick: Callable[[], None]
) -> tuple[list[Turn], list[str]]:
    """Its turns, and the secrets to keep out of them."""
    with closing(workbench.run(run_id)) as run:

        def records() -> Iterator[Record]:
            for record in run.log.records(through=run.log.last_seq()):
                tick()
                yield record

        try:
            turns = read_turns(run.id, records(), reward)
        except _DAMAGE as error:
            raise WorkbenchError(f"The log {run.log.path} is damaged: {error!r}") from error
        contexts = (step.context for turn in turns for step in turn.steps)
        for ref in {ref for context in contexts for ref in (context.system_ref, context.tools_ref)}:
            run.objects.get(ref)  # so that a lost prompt costs this run, and not the whole file
        return turns, redactor_for(run, tick).secrets


def _families(listed: Sequence[Summary], chosen: Sequence[str]) -> list[list[str]]:
    """Each chosen run with all its relatives, oldest first. A deleted parent still ties its forks together."""
    parents = {summary.id: summary.parent for summary in listed}

    def root(run_id: str) -> str:
        seen = {run_id}
        while (parent := parents.get(run_id)) and parent not in seen:
            seen.add(run_id := parent)
        return run_id

    families: dict[str, list[str]] = defaultdict(list)
    for run_id in dict.fromkeys((*(s.id for s in sorted(listed, key=lambda s: s.created_at)), *chosen)):
        families[root(run_id)].append(run_id)
    return [families[key] for key in dict.fromkeys(map(root, chosen))]

"""Two runs side by side, from where they part."""

from bisect import bisect_left
from dataclasses import dataclass

from workbench.client.run import Run
from workbench.core.events import Record, VerdictImported, VerdictReached
from workbench.core.results import FileChange
from workbench.core.state import Spend, State
from workbench.core.summary import Summary, summarise
from workbench.core.verdicts import Verdict


@dataclass(frozen=True)
class Judged:
    seq: int
    round: int
    verdict: Verdict
    theirs: bool = False  # it was imported, and verifies nothing here


@dataclass(frozen=True)
class Side:
    """Verdicts, spend, calls and times count from the parting."""

    summary: Summary
    state: State
    verdicts: tuple[Judged, ...]
    tokens: int
    nano_usd: int | None  # None: a price is unknown
    model_calls: int
    seconds: float  # of work
    rounds: int


@dataclass(frozen=True)
class Comparison:
    parted_at: int  # the last event that they share; 0 for runs that are not kin
    left: Side
    right: Side
    changes: tuple[FileChange, ...]  # from the left run's files to the right run's


def compare(left: Run, right: Run) -> Comparison:
    parted_at = parting(left, right)
    shared = left.log.state(parted_at) if parted_at else None
    one, other = _side(left, shared), _side(right, shared)
    changes = left.changes(one.state.tree, other.state.tree) if one.state.tree and other.state.tree else []
    return Comparison(parted_at, one, other, tuple(changes))


def parting(left: Run, right: Run) -> int:
    """A fork copies its events with their times, so kin are known by their logs, even after a parent is deleted."""
    if left.state().foreign_record or right.state().foreign_record:
        return 0  # it has no kin, though two imports of one file have the same events
    shorter = min(left.log.last_seq(), right.log.last_seq())
    return bisect_left(range(shorter), True, key=lambda seq: left.log.after(seq, 1) != right.log.after(seq, 1))


def _judged(record: Record) -> Judged:
    if isinstance(event := record.event, VerdictReached):
        return Judged(record.seq, record.round, event.verdict)
    assert isinstance(event, VerdictImported)
    title = f"their audit ({event.title})"
    return Judged(
        record.seq, record.round, Verdict(node=None, title=title, tree="", passed=event.passed, criteria=()), True
    )


def _side(run: Run, shared: State | None) -> Side:
    state = run.state()
    records = run.log.records(
        shared.seq if shared else 0, kinds=[VerdictReached.kind, VerdictImported.kind], through=state.seq
    )
    now, then = state.spent, shared.spent if shared else Spend()
    return Side(
        summary=run.link.present(summarise(run.id, state)),
        state=state,
        verdicts=tuple(map(_judged, records)),
        tokens=now.usage.total - then.usage.total,
        nano_usd=None if now.unpriced else now.priced_nano_usd - then.priced_nano_usd,
        model_calls=now.calls - then.calls,
        seconds=state.worked - (shared.worked if shared else 0),
        rounds=state.round - (shared.round if shared else 0),
    )

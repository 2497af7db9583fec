"""What the timeline draws, sampled from the log's indexes: about one look-up a pixel, however long the run."""

from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.store.log import index as log_index
from workbench.store.log.projections import Mark, Pulse
from workbench.store.log.reader import LogReader
from workbench.ui.looks import Look

# Where two would overlap, the earlier of these is drawn.
LOOKS: dict[Mark, Look] = {
    "fork": Look("branch", "Fork", "person"),
    "regression": Look("stale", "Regression", "bad"),
    "failed": Look("failed", "Failed audit", "bad"),
    "gate": Look("alert", "Needed you", "attention"),
    "person": Look("person", "Your change", "person"),
    "passed": Look("verified", "Verified", "good"),
    "their_audit": Look("claim", "Imported audit", "claim"),
}
_MARKER_STEPS = 4  # a marker is as wide as several samples


class Marker(NamedTuple):
    seq: int
    mark: Mark
    note: str = ""  # for one that is not an event of this log


@dataclass(frozen=True)
class Survey:
    pulses: list[Pulse] = field(default_factory=list)
    rounds: list[tuple[int, int]] = field(default_factory=list)  # where each starts, and its number
    markers: list[Marker] = field(default_factory=list)
    total: Pulse = field(default_factory=Pulse)


def survey(log: LogReader, first: int, last: int, step: int, end: int) -> Survey:
    coarse = step * _MARKER_STEPS if step > 1 else 1
    starts = dict.fromkeys(
        (
            log_index.next_mark(log, "round", first + 1, forward=False),
            *log_index.marks(log, "round", first, last, coarse),
        )
    )
    return Survey(
        log_index.pulses(log, first, last, step),
        sorted((seq, log_index.round_of(log, seq)) for seq in starts if seq),
        [Marker(seq, mark) for mark in LOOKS for seq in log_index.marks(log, mark, first, last, coarse)],
        next(iter(log_index.pulses(log, end, end, 1)), Pulse()),
    )

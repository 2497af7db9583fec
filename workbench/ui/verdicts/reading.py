"""The latest verdicts up to an event, and the person's corrections. Only what is not known yet is read."""

from dataclasses import dataclass

from workbench.client import Run
from workbench.core.events import Record, VerdictReached
from workbench.ui.verdicts.standing import CORRECTIONS

_SIFTED = 50  # at a time, for those of one node


@dataclass(frozen=True)
class Reading:
    through: int = 0
    verdicts: tuple[Record, ...] = ()  # newest first
    corrections: tuple[Record, ...] = ()
    more: bool = False  # there are earlier ones

    def moved(self, run: Run, node: str | None, seq: int, least: int) -> "Reading":
        """It blocks."""
        corrections = [record for record in self.corrections if record.seq <= seq]
        corrections += run.log.records(self.through, kinds=CORRECTIONS, through=seq)
        verdicts, more = [record for record in self.verdicts if record.seq <= seq], self.more
        newer = _newest(run, node, self.through, seq + 1, least + 1)
        verdicts, more = (newer[:least], True) if len(newer) > least else (newer + verdicts, more)
        if more and (lacking := least - len(verdicts)) > 0:
            older = _newest(run, node, 0, verdicts[-1].seq if verdicts else seq + 1, lacking + 1)
            verdicts, more = verdicts + older[:lacking], len(older) > lacking
        return Reading(seq, tuple(verdicts), tuple(corrections), more)


def _newest(run: Run, node: str | None, after: int, before: int, most: int) -> list[Record]:
    """Verdicts between two events, newest first."""
    found: list[Record] = []
    size = 1  # in a working run, that one is usually known
    while before > after + 1 and (page := run.log.before(before, size, kinds=[VerdictReached.kind])):
        for record in reversed(page):
            assert isinstance(record.event, VerdictReached)
            if record.seq > after and node in (None, record.event.verdict.node):
                found.append(record)
            if len(found) == most:
                return found
        before, size = page[0].seq, _SIFTED if node else most - len(found)
    return found

"""Finding the change after which a check fails. Places count snapshots: 0 is before the first change."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from workbench.core.events import FilesEvent, Record, ToolFinished, event_types
from workbench.core.results import Culprit
from workbench.core.text import excerpt, one_line

MOST_PROBES = 64  # in the hunt for a pass that a failure follows; the binary search then needs only a few more
_SPARE_SECONDS = 5.0
FILE_KINDS = tuple(kind for kind, event_type in event_types().items() if issubclass(event_type, FilesEvent))


def changes(records: Iterable[Record]) -> list[Culprit]:
    """Each change of the files, as a suspect."""
    found = []
    for record in records:
        event = record.event
        if isinstance(event, FilesEvent) and event.before and event.tree and event.before != event.tree:
            call = event if isinstance(event, ToolFinished) else None
            suspect = Culprit(
                seq=record.seq,
                round=record.round,
                call_id=call.call_id if call else None,
                tool=call.tool if call else None,
                subject=excerpt(call.subject, 400) if call else "",
                before=event.before,
                after=event.tree,
                paths=tuple(change.path for change in event.changes[:20]),
            )
            found.append(suspect)
    return found


def bracket(passed: Mapping[int, bool]) -> tuple[int, int] | None:
    """The earliest place known to pass that a failing one follows, and that one."""
    return next(((good, bad) for good, bad in pairwise(sorted(passed)) if passed[good] and not passed[bad]), None)


def next_place(passed: Mapping[int, bool], last: int, seconds: Sequence[float] = ()) -> int | None:
    """The snapshot to try next, or None when all that can be known is. `seconds`: what the tries so far took."""
    if (found := bracket(passed)) and found[1] - found[0] > 1:
        return sum(found) // 2
    if found:  # it may have broken and been mended before, which only trying the rest can show
        rest = [place for place in range(found[0]) if place not in passed]
        cheap = seconds and len(rest) <= MOST_PROBES and len(rest) * min(seconds) <= _SPARE_SECONDS
        return rest[0] if rest and cheap else None
    if ends := [place for place in (0, last) if place not in passed]:
        return ends[0]
    # A check may have been mended and broken again, or the reverse, so equal ends prove nothing.
    low, high = max(pairwise(sorted(passed)), key=lambda gap: gap[1] - gap[0], default=(0, 0))
    return (low + high) // 2 if high - low > 1 and len(passed) < MOST_PROBES else None


def culprit_words(culprit: Culprit) -> str:
    what = f"the call {culprit.tool} {one_line(culprit.subject, 200)}" if culprit.tool else "a change that no call made"
    return f"It first fails after {what} (round {culprit.round}, event {culprit.seq}), in {', '.join(culprit.paths)}."

"""Unified diffs of lines at a bounded cost. difflib takes minutes on some repetitive files."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

CONTEXT = 3
_BUDGET = 1_000_000  # comparisons for one file; past them, a stretch shows as replaced whole, which is still right


class Edit(NamedTuple):
    """Lines `old` become lines `new`."""

    old: range
    new: range


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """Takes lines with their ends, and gives the diff's lines likewise."""
    group: list[Edit] = []
    for edit in edits(old, new):
        if group and edit.old.start - group[-1].old.stop > 2 * CONTEXT:
            yield from _hunk(old, new, group)
            group = []
        group.append(edit)
    if group:
        yield from _hunk(old, new, group)


def _hunk(old: Sequence[str], new: Sequence[str], group: list[Edit]) -> Iterator[str]:
    first, last = group[0], group[-1]
    lead, tail = min(CONTEXT, first.old.start), min(CONTEXT, len(old) - last.old.stop)
    at = first.old.start - lead
    yield f"@@ -{_span(at, last.old.stop + tail)} +{_span(first.new.start - lead, last.new.stop + tail)} @@\n"
    for edit in group:
        yield from _marked(" ", old, range(at, edit.old.start))
        yield from _marked("-", old, edit.old)
        yield from _marked("+", new, edit.new)
        at = edit.old.stop
    yield from _marked(" ", old, range(at, at + tail))


def _span(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"


def _marked(mark: str, lines: Sequence[str], which: range) -> Iterator[str]:
    for index in which:
        line = lines[index]
        yield mark + line if line.endswith("\n") else f"{mark}{line}\n\\ No newline at end of file\n"


def edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    budget = _BUDGET
    for gap in _between(_anchors(old, new), range(len(old)), range(len(new))):
        left, right = gap
        while left and right and old[left[0]] == new[right[0]]:
            left, right = left[1:], right[1:]
        while left and right and old[left[-1]] == new[right[-1]]:
            left, right = left[:-1], right[:-1]
        common = []
        if 0 < (cost := len(left) * len(right)) <= budget:
            budget -= cost
            common = _common(old, new, left, right)
        yield from _between(common, left, right)


def _between(pairs: list[tuple[int, int]], left: range, right: range) -> Iterator[Edit]:
    i, j = left.start, right.start
    for next_i, next_j in (*pairs, (left.stop, right.stop)):
        if next_i > i or next_j > j:
            yield Edit(range(i, next_i), range(j, next_j))
        i, j = next_i + 1, next_j + 1


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run, in the same order on both sides, of lines that occur once on each."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[int] = []
    earlier: dict[int, tuple[int, int]] = {}  # for a place in `new`: its place in `old`, and the anchor before it
    for i, line in enumerate(old):
        if (j := places.get(line)) is not None:
            length = bisect_left(ends, j)
            earlier[j] = (i, ends[length - 1] if length else -1)
            ends[length : length + 1] = [j]
    pairs = []
    at = ends[-1] if ends else -1
    while at >= 0:
        pairs.append((earlier[at][0], at))
        at = earlier[at][1]
    return pairs[::-1]


def _common(old: Sequence[str], new: Sequence[str], left: range, right: range) -> list[tuple[int, int]]:
    """A longest common subsequence."""
    lengths = [[0] * (len(right) + 1)]
    for i in left:
        above, row = lengths[-1], [0]
        for column, j in enumerate(right):
            row.append(above[column] + 1 if old[i] == new[j] else max(above[column + 1], row[column]))
        lengths.append(row)
    pairs = []
    y, x = len(left), len(right)
    while y and x:
        if old[left[y - 1]] == new[right[x - 1]]:
            y, x = y - 1, x - 1
            pairs.append((left[y], right[x]))
        elif lengths[y - 1][x] > lengths[y][x - 1]:
            y -= 1
        else:
            x -= 1
    return pairs[::-1]

"""Runs as a family tree."""

from collections import defaultdict
from pathlib import PurePath

from workbench.core.summary import Summary
from workbench.core.text import one_line
from workbench.ui.roster import Listed


def family_order(runs: list[Listed]) -> list[tuple[Listed, int]]:
    """Each run with its depth. `runs` is newest first, and so are families; forks follow their parent, oldest first."""
    by_id, forks = {run.id: run for run in runs}, defaultdict[str, list[Listed]](list)
    for run in runs:
        if run.parent in by_id:
            forks[run.parent].append(run)
    ordered: dict[str, tuple[Listed, int]] = {}
    for run in runs:
        if run.id in ordered:
            continue
        if run.parent is None and run.id not in forks:
            ordered[run.id] = run, 0
            continue
        root = run
        while root.parent in by_id:
            root = by_id[root.parent]
        stack = [(root, 0)]
        while stack:
            member, depth = stack.pop()
            ordered[member.id] = member, depth
            stack += [(fork, depth + 1) for fork in forks[member.id]]
    return list(ordered.values())


def without_trials(runs: list[Listed], selected: str | None, of_jobs: frozenset[str]) -> list[Listed]:
    """An experiment's runs would flood the list. One stays while it is open, or if it has a fork."""
    wanted = {run.parent for run in runs} | {selected}
    return [run for run in runs if not (run.trial or run.id in of_jobs) or run.id in wanted]


def kin_first(runs: list[Summary], own: Summary) -> list[Summary]:
    """The other runs: its parent, its forks, its siblings, and then the rest."""

    def distance(run: Summary) -> tuple[bool, ...]:
        return run.id != own.parent, run.parent != own.id, not own.parent or run.parent != own.parent

    return sorted((run for run in runs if run.id != own.id), key=distance)


def fork_title(run: Summary, parent: Summary) -> str:
    """A fork has its parent's goal, so its folder and its starting point name it."""
    if run.workspace == parent.workspace:
        return f"Rewound to event {run.forked_at}"
    folder = one_line(PurePath(run.workspace).name, 60)
    return f"Try: {folder}" if run.contest else f"{folder}, from event {run.forked_at}"


def run_name(run: Summary, own: Summary) -> str:
    relations = {
        "This run": run.id == own.id,
        "Its parent": run.id == own.parent,
        "Its fork": run.parent == own.id,
        "Its sibling": own.parent is not None and run.parent == own.parent,
    }
    relation = next((words for words, holds in relations.items() if holds), one_line(run.title, 40))
    return f"{relation}: {one_line(PurePath(run.workspace).name, 40)} ({run.id})"

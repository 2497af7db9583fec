"""Exports runs, and reads the rows back."""

import json

from workbench.client.exchanging.datasets import DatasetSpec, count_dataset, write_dataset


def export(desk, kind, *runs, **more):
    """The rows, and the counts of what was skipped."""
    spec, path = DatasetSpec(kind, [getattr(run, "id", run) for run in runs], **more), desk.root / f"{kind}.jsonl"
    counted = count_dataset(desk.workbench, spec)
    if not counted.rows:
        return [], dict(counted.skipped)
    assert write_dataset(desk.workbench, spec, path) == counted
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert len(rows) == counted.rows
    return rows, dict(counted.skipped)


def calls(messages):
    return [tuple(call["function"].values()) for message in messages for call in message.get("tool_calls", ())]


def did(rows, column="completion"):
    """For each row, the path or the command of its first call, or else the tool's name."""
    firsts = (calls(row[column])[0] for row in rows)
    return [arguments.get("path") or arguments.get("command") or name for name, arguments in firsts]


def seq_of(run, kind, place=-1, **fields):
    found = [r.seq for r in run.log.records(kinds=[kind]) if all(getattr(r.event, k) == v for k, v in fields.items())]
    return found[place]

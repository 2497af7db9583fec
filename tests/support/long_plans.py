"""A log that is long and quick to make: every tenth event adds a node to its plan."""

import sqlite3
from contextlib import closing

from workbench.core import events as e
from workbench.core.config import ModelChoice, Models, RunConfig
from workbench.core.fold import fold_all
from workbench.core.plan_edits import AddNode
from workbench.store.log.writer import CHECKPOINT_EVERY, LogWriter


def long_plan(total):
    """n1, n11, n21 and so on are headings."""
    model = ModelChoice(provider="scripted", name="demo")
    config = RunConfig(goal="Plan.", workspace="/nowhere", models=Models(manager=model, executor=model, auditor=model))
    events = [e.RunCreated(config=config)]
    for seq in range(2, total):
        number = seq // 10
        node = AddNode(node=f"n{number}", title=f"Part {number}", parent=f"n{(number - 1) // 10 * 10 + 1}")
        if number % 10 == 1:
            node = node.model_copy(update={"parent": None})
        events.append(e.StallNoted(text=f"Note {seq}") if seq % 10 else e.PlanEdited(edits=(node,)))
    events.append(e.RunHeld(reason="paused", detail="Paused."))
    return [e.Record(seq, 1e9 + seq, 0, event) for seq, event in enumerate(events, 1)]


def write(path, records):
    state = None
    with closing(LogWriter(path, durable=False)) as writer:
        for start in range(0, len(records), CHECKPOINT_EVERY):
            page = records[start : start + CHECKPOINT_EVERY]
            writer.append(page, state := fold_all(page, state))
    return path


def outdate(path):
    """As an upgrade does."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE checkpoints SET layout = 'older'")

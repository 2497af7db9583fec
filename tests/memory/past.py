"""Logs that are written without a worker."""

import time

from tests.support.runs import Script
from workbench.client import Run
from workbench.client.starting.founding import new_run, write_log
from workbench.core import events as e
from workbench.core.agenda import Sleep, Standing
from workbench.core.deciding import remembering
from workbench.core.fold import fold


def long_lived(desk, days, *more):
    """A standing run that got an event every five hours. Its summaries are scripted."""
    draft = desk.workbench.create(desk.spec(Script(), goal="Keep the dependencies current.", standing=Standing()))
    config, now = draft.state().config, time.time() - days * 86400
    desk.workbench.delete(draft.id)
    records, state = [], None

    def commit(event):
        nonlocal state
        records.append(e.Record(len(records) + 1, now, 0, event))
        state = fold(state, records[-1])

    commit(e.RunCreated(config=config))
    for number in range(days * 24 // 5):
        now += 5 * 3600
        commit(e.WakeReceived(source="webhook", text=f"Release {number} of <b>tally</b> is out."))
        while due := remembering.due(state):
            commit(remembering.summary(due, f"A scripted summary of one {due.level}, from {len(due.parts)} entries."))
    for event in (
        *more,
        e.SleepPlanned(sleep=Sleep(until=now + 9e6, reason="All is current.")),
        e.RunHeld(reason="paused", detail="Paused."),
    ):
        commit(event)
    with new_run(desk.workbench.link) as run:
        write_log(desk.workbench.link, run, records)
    return Run(run, desk.workbench.link)

"""Actions that plugins take part in."""

from workbench.api.extensions import Extensions
from workbench.api.workplace import Workplace
from workbench.core.events import RoundRecorded
from workbench.engine.effects import moved, notice_changes
from workbench.engine.recorder import Recorder


async def passes_guards(recorder: Recorder, plugins: Extensions) -> bool:
    """False: something is new, so the pending call is decided again. Guards with no opinion leave no event."""
    state = recorder.state
    if not state.turn or not state.turn.queue or not state.plugins.guards or state.turn.queue[0].guarded:
        return True
    guarded = await plugins.guard(state.turn.role, state.turn.queue[0])
    if guarded and recorder.state is state:
        recorder.commit(guarded)
    return recorder.state is state


async def record_round(recorder: Recorder, workplace: Workplace, plugins: Extensions) -> None:
    await notice_changes(recorder, workplace)
    notes = await plugins.round_verified(recorder.state)
    files = await moved(recorder.state, workplace, (await workplace.snapshot()).tree)
    recorder.commit(RoundRecorded(notes=tuple(notes), **files))

"""Events in, state out. Pure: the same records always give the same state."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.core import events as e
from workbench.core.fold_round import fold_round
from workbench.core.fold_turn import fold_turn, refreshed
from workbench.core.state import Spend, State


def fold_all(records: Iterable[e.Record], state: State | None = None) -> State:
    for record in records:
        state = fold(state, record)
    if state is None:
        raise ValueError("a run has at least one event")
    return state


def fold(state: State | None, record: e.Record) -> State:
    event = record.event
    if state is None:
        if not isinstance(event, e.RunCreated):
            raise ValueError(f"a run cannot begin with {event.kind}")
        return State(event.config, created_at=record.at, at=record.at)
    state = replace(state, seq=record.seq, at=record.at, last_command=record.command or state.last_command)
    if isinstance(event, e.Billed):
        state = _bill(state, event)
    if isinstance(event, e.FilesEvent) and event.tree and event.tree != state.tree:
        state = replace(state, first_tree=state.first_tree or event.tree, tree=event.tree, stamp=state.stamp + 1)
    # The round sees the turn as it was before this event, such as the call that just finished.
    return fold_turn(fold_round(_fold_run(state, event), record), record)


def _bill(state: State, event: e.Billed) -> State:
    call = Spend(event.usage, event.nano_usd or 0, 1, event.nano_usd is None, event.estimated)
    return replace(state, spend={**state.spend, event.role: state.spend.get(event.role, Spend()) + call})


def _fold_run(state: State, event: e.Event) -> State:
    match event:
        case e.WorkerStarted():
            return _rescan(replace(state, protection=event.protection))
        case e.PauseRequested():
            return replace(state, pausing=True)
        case e.RunHeld():
            return replace(state, hold=event)
        case e.RunResumed():
            turn = state.turn and refreshed(state.turn)
            return _rescan(replace(state, hold=None, pausing=False, turn=turn, effects=state.effects + 1))
        case e.LimitsChanged():
            return replace(state, config=state.config.model_copy(update={"limits": event.limits}))
        case e.QuestionAsked():
            return replace(state, question=event, hold=e.RunHeld(reason="question", detail=event.question))
        case e.QuestionAnswered() if state.question:
            answers = (*state.answers, (state.question.question, event.text))
            return _rescan(replace(state, question=None, hold=None, answers=answers, effects=state.effects + 1))
        case e.FollowUpGiven():
            state = replace(state, ended=None, follow_ups=(*state.follow_ups, event.text))
            return _rescan(replace(state, effects=state.effects + 1))
        case e.RunEnded():
            return replace(state, ended=event, hold=None, question=None, pausing=False)
    return state


def _rescan(state: State) -> State:
    """The person may have changed the files meanwhile. An audit under way stays bound to its snapshot."""
    return state if state.turn else replace(state, scanned=False)

"""State in, the next action out. Pure: time, ids and randomness enter only through events.

The round and the turn propose an action. Whatever may stop a run is then the same
mechanism: the proposed action is held, with a reason, and proposed again afterwards.
"""

from workbench.core import budget
from workbench.core.actions import Action, CallModel, Emit, RollBack, Wait, emit
from workbench.core.deciding import gating, research, rounds, stuck, turns, waking
from workbench.core.events import RoundStarted, RunHeld, RunResumed
from workbench.core.state import State
from workbench.core.steering import stepping


def decide(state: State) -> Action:
    if state.rollback:
        return RollBack(state.rollback.number, state.rollback.git)
    if state.ended:
        return Wait()
    if state.hold:
        return _while_held(state) or Wait()
    if state.status == "sleeping":
        return waking.while_asleep(state)
    if state.question:  # a fork that was made while it was open
        return emit(RunHeld(reason="question", detail=state.question.question))
    proposed = turns.propose(state, state.turn) if state.turn else rounds.propose(state)
    action = stepping.stop(state, proposed) or research.by_provider(state, gating.admit(state, proposed))
    if isinstance(action, Emit):
        starts_round = isinstance(action.events[0], RoundStarted)
        return (budget.out_of_rounds(state) or stuck.in_rounds(state) or action) if starts_round else action
    if state.pausing:
        return emit(RunHeld(reason="paused", detail="Paused by you."))
    return budget.out_of_time(state) or (budget.admit_call(state, action) if isinstance(action, CallModel) else action)


def _while_held(state: State) -> Action | None:
    if state.gate:
        return gating.while_held(state, state.gate)
    return emit(RunResumed()) if state.alarm is not None and state.at >= state.alarm else None

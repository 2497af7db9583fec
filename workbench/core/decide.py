"""State in, the next action out. Pure: time, ids and randomness enter only through events.

The round and the turn propose an action. Whatever may stop a run is then the same
mechanism: the proposed action is held, with a reason, and proposed again afterwards.
"""

from workbench.core import budget, rounds, turns
from workbench.core.actions import Action, CallModel, Emit, Wait, emit
from workbench.core.events import RoundStarted, RunHeld
from workbench.core.state import State


def decide(state: State) -> Action:
    if state.ended or state.hold:
        return Wait()
    action = propose(state)
    if state.pausing and not isinstance(action, Emit):
        return emit(RunHeld(reason="paused", detail="Paused by you."))
    if isinstance(action, Emit) and isinstance(action.events[0], RoundStarted):
        return budget.admit_round(state, action)
    if isinstance(action, CallModel):
        return budget.admit_call(state, action)
    return action


def propose(state: State) -> Action:
    return turns.propose(state, state.turn) if state.turn else rounds.propose(state)

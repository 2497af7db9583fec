"""Stopping for the debugger, and what a person can do at a stop."""

from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.actions import Action, CallModel, Emit, emit
from workbench.core.calling.calls import finished
from workbench.core.deciding.endings import end_unanswered
from workbench.core.errors import BadInput
from workbench.core.history import REPLACED
from workbench.core.state import State, Stepping, Turn
from workbench.core.steering import tripping

MOST_BREAKPOINTS = 200
_STEPPED = {
    "into": "Stepped one action.",
    "over": "Stepped over one reply and its calls.",
    "out": "Stepped out of the role's turn.",
    "round": "Ran to the next round.",
}


def stop(state: State, proposed: Action) -> Emit | None:
    """A step or a breakpoint stops before a model call or a tool call. One that has tripped stops at once."""
    turn, stepping = state.turn, state.stepping
    at_call = turn is not None and (bool(turn.queue) or isinstance(proposed, CallModel))
    if turn and at_call and stepping and _has_arrived(state, turn, stepping):
        return emit(e.RunHeld(reason="paused", detail=_STEPPED[stepping.stride]))
    if stepping and stepping.stride == "into":
        return None
    if state.tripped:
        return emit(e.RunHeld(reason="breakpoint", detail=state.tripped))
    if turn and at_call and state.stopped_at != state.place and (point := tripping.before_action(state, turn)):
        return emit(e.RunHeld(reason="breakpoint", detail=f"Stopped {point.words}."))
    return None


def _has_arrived(state: State, turn: Turn, stepping: Stepping) -> bool:
    return {
        "into": state.moves > stepping.moves,
        "over": state.moves > stepping.moves and not turn.queue,
        "out": turn.id != stepping.turn,
        "round": state.round > stepping.round,
    }[stepping.stride]


def is_stopped(state: State) -> bool:
    return state.hold is not None and state.hold.reason in ("paused", "breakpoint")


def step(state: State, command: c.Step) -> list[e.Event]:
    if state.ended:
        return []
    if state.hold and state.hold.reason in ("gate", "question"):
        raise BadInput(f"The run waits for your answer to a {state.hold.reason}, so it cannot step.")
    resumed = [e.RunResumed()] if state.hold and not state.hold.behind else []
    return [*resumed, e.StepRequested(stride=command.stride)]


def set_breakpoints(state: State, command: c.SetBreakpoints) -> list[e.Event]:
    points = {point.spec: point for point in state.config.breakpoints}
    for point in command.remove:
        if not points.pop(point.spec, None):
            raise BadInput(f"The run has no breakpoint {point.spec}. It has: {', '.join(points) or 'none'}.")
    points |= {point.spec: point for point in command.add}
    if len(points) > MOST_BREAKPOINTS:
        raise BadInput(f"A run can have {MOST_BREAKPOINTS} breakpoints at most.")
    changed = tuple(points.values())
    return [] if changed == state.config.breakpoints else [e.BreakpointsChanged(breakpoints=changed)]


def edit_next(state: State, command: c.EditNext) -> list[e.Event]:
    turn = _stopped_turn(state, command.moves)
    if not turn.queue:
        briefing = command.arguments.get("briefing")
        if turn.steps:
            raise BadInput("This turn is under way, so its briefing stands. Replace a result, or give guidance.")
        if not isinstance(briefing, str) or len(command.arguments) > 1:
            raise BadInput('A model call has one thing to edit: {"briefing": "…"}.')
        return [e.BriefingEdited(role=turn.role, opening=c.message(briefing, "briefing"))]
    pending = turn.queue[0]
    if pending.call.name == "verdict":
        raise BadInput("A verdict is the auditor's own. Let it through and overrule it, so that it reads as yours.")
    if command.arguments == pending.call.arguments:
        return []
    return [e.CallEdited(role=turn.role, tool=pending.call.name, index=pending.index, arguments=command.arguments)]


def skip_next(state: State, command: c.SkipNext) -> list[e.Event]:
    turn = _stopped_turn(state, command.moves)
    if turn.queue and command.result is None:
        return [finished(turn.role, turn.queue[0], "skipped", "Not run. The person skipped this call.")]
    if turn.queue:
        return [finished(turn.role, turn.queue[0], "skipped", REPLACED + c.message(command.result or "", "result"))]
    if command.result is not None:
        raise BadInput("The next action is a model call, which has no result to give.")
    return list(end_unanswered(state, turn, "no_answer", "The person skipped the rest of its turn.").events)


def replace_result(state: State, command: c.ReplaceResult) -> list[e.Event]:
    turn = state.turn
    if not turn or not turn.unseen or not state.hold:
        raise BadInput("A result can be replaced only while the run waits, before the model sees it. Or fork there.")
    seq = max(turn.unseen) if command.seq is None else command.seq
    if seq not in turn.unseen:
        unseen = ", ".join(map(str, turn.unseen))
        raise BadInput(f"Event {seq} is no result that the model has yet to see. Those are: {unseen}.")
    text = c.message(command.text, "result")
    return [e.ResultReplaced(role=turn.role, result_seq=seq, index=turn.unseen[seq], text=text)]


def _stopped_turn(state: State, moves: int | None) -> Turn:
    if not is_stopped(state):
        raise BadInput("The run is not paused or at a breakpoint.")
    if not state.turn:
        raise BadInput("The run is between turns, so no call is pending. Step once first.")
    if moves not in (None, state.moves):
        raise BadInput("The run has moved on since you looked. Look at its next action again.")
    if state.turn.queue and state.turn.queue[0].call.is_made:
        raise BadInput("The agent has made this call already, so it cannot be changed or skipped.")
    return state.turn

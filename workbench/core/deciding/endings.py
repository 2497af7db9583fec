"""Turns and runs that end without their proper answer."""

from typing import Literal

from workbench.core.actions import Emit
from workbench.core.calling.calls import finished
from workbench.core.deciding.answer import compose
from workbench.core.deciding.judging import fail_closed
from workbench.core.deciding.linear import is_linear
from workbench.core.events import Event, RunEnded, TurnEnded, WorkReported
from workbench.core.state import State, Turn
from workbench.core.verdicts import Answer


def end_unanswered(state: State, turn: Turn, outcome: Literal["timeout", "no_answer"], detail: str) -> Emit:
    """A role's failure never ends an audited run: work is audited all the same, and an audit fails closed."""
    events: list[Event] = [TurnEnded(role=turn.role, outcome=outcome, detail=detail)]
    if is_linear(state):
        headline = f"Not verified: the agent never said that it was done. {detail}"
        events.append(RunEnded(status="failed", answer=Answer(headline=headline, claim=turn.prose)))
    elif turn.role == "executor":
        last_words = f" Its last words: {turn.prose}" if turn.prose else ""
        events.append(WorkReported(summary=f"The executor made no report. {detail}{last_words}"))
    elif turn.role == "auditor":
        events.append(fail_closed(state, detail))
    return Emit(tuple(events))


def interrupt_turn(state: State, why: str) -> list[Event]:
    """Every call gets its result, so that no history ever holds one without."""
    turn = state.turn
    if turn is None:
        return []
    skipped = [finished(turn.role, pending, "skipped", f"Not run. {why}") for pending in turn.queue]
    return [*skipped, TurnEnded(role=turn.role, outcome="interrupted", detail=why)]


def stop_run(state: State, headline: str) -> list[Event]:
    return [*interrupt_turn(state, "The run was stopped."), RunEnded(status="stopped", answer=compose(state, headline))]

"""Noticing that a run gets nowhere. First the model is told, then a stronger one takes over, then a person is asked."""

from workbench.core.actions import Emit, emit
from workbench.core.calling.calls import finished
from workbench.core.events import ExecutorEscalated, RunHeld, StallNoted, TurnNoted
from workbench.core.state import State, Turn
from workbench.core.text import excerpt

TELL_AT, ESCALATE_AT, HOLD_AT = 3, 5, 8  # repeats of the same calls with the same results
TELL_ROUND, ESCALATE_ROUND, HOLD_ROUND = 2, 3, 5  # fruitless rounds in a row
_LONGEST_CYCLE = 6


def in_reply(turn: Turn) -> Emit | None:
    """One reply can hold a whole loop. The rest of it is not run, and `in_turn` then holds the run."""
    if repetition(turn.recent)[0] < HOLD_AT:
        return None
    why = "Not run: the calls before it only repeated themselves."
    return emit(*(finished(turn.role, pending, "skipped", why) for pending in turn.queue))


def in_turn(state: State, turn: Turn) -> Emit | None:
    repeats, length = repetition(turn.recent)
    what = "the same call" if length == 1 else f"the same {length} calls"
    finding = f"The {turn.role} made {what} {repeats} times in a row, with the same result each time."
    if repeats >= HOLD_AT:
        return emit(RunHeld(reason="stuck", detail=f"{finding} The last was {turn.last_call}"))
    if repeats >= TELL_AT and not turn.loop_noted:
        text = f"You have made {what} {repeats} times with the same result. Try another way, or end your turn."
        return emit(TurnNoted(role=turn.role, topic="loop", text=text))
    return _escalation(state, finding) if repeats >= ESCALATE_AT and turn.role == "executor" else None


def in_rounds(state: State) -> Emit | None:
    node = state.plan.nodes.get(state.work.contract.node) if state.work else None
    failures = node.failures if node else 0
    strikes = max(failures, state.barren)
    if node and failures == strikes:
        finding = f"{node.id} has failed its audit {failures} times in a row."
    else:
        finding = f"The last {state.barren} rounds have verified nothing new."
    if strikes >= HOLD_ROUND:
        evidence = [*state.rounds[-HOLD_ROUND:], excerpt(node.failure if node else "".join(state.news[-1:]), 1500)]
        return emit(RunHeld(reason="stuck", detail="\n".join([finding, *evidence]).strip()))
    if strikes >= TELL_ROUND and state.stall_noted != state.round:
        return emit(StallNoted(text=f"{finding} Change the approach, split the work, or ask the person."))
    return _escalation(state, finding) if strikes >= ESCALATE_ROUND else None


def repetition(recent: tuple[str, ...]) -> tuple[int, int]:
    """How often the latest calls have come round, and how many calls one cycle has."""
    best = (1, 1)
    for length in range(1, _LONGEST_CYCLE + 1):
        matching = 0
        while matching + length < len(recent) and recent[-1 - matching] == recent[-1 - matching - length]:
            matching += 1
        best = max(best, (1 + matching // length, length), key=lambda found: found[0])
    return best


def _escalation(state: State, why: str) -> Emit | None:
    stronger = state.config.models.stronger
    return emit(ExecutorEscalated(model=stronger.id, why=why)) if stronger and not state.escalated else None

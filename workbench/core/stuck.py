"""Noticing that a run only repeats itself."""

from workbench.core.actions import Emit, emit
from workbench.core.events import RunHeld, TurnNoted
from workbench.core.state import State, Turn

TELL_AT, HOLD_AT = 3, 8  # repeats of the same calls with the same results
_LONGEST_CYCLE = 6


def in_turn(state: State, turn: Turn) -> Emit | None:
    repeats, length = repetition(turn.recent)
    what = "the same call" if length == 1 else f"the same {length} calls"
    if repeats >= HOLD_AT:
        detail = f"The {turn.role} made {what} {repeats} times in a row, with the same result each time."
        return emit(RunHeld(reason="stuck", detail=detail))
    if repeats >= TELL_AT and not turn.loop_noted:
        text = f"You have made {what} {repeats} times with the same result. Try another way, or end your turn."
        return emit(TurnNoted(role=turn.role, topic="loop", text=text))
    return None


def repetition(recent: tuple[str, ...]) -> tuple[int, int]:
    """How often the latest calls have come round, and how many calls one cycle has."""
    best = (1, 1)
    for length in range(1, _LONGEST_CYCLE + 1):
        matching = 0
        while matching + length < len(recent) and recent[-1 - matching] == recent[-1 - matching - length]:
            matching += 1
        best = max(best, (1 + matching // length, length), key=lambda found: found[0])
    return best

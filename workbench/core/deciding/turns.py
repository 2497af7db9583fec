"""A role's turn: call the model, run its calls, and go on until it answers or must stop."""

from workbench.core.actions import Action, CallModel, Compact, Emit, emit
from workbench.core.calling import calls
from workbench.core.deciding import sizes, stuck, waking
from workbench.core.deciding.compaction import NO_SUMMARY, SUMMARY_TOKENS
from workbench.core.deciding.endings import end_unanswered
from workbench.core.events import ContextSummarised, TurnEnded, TurnNoted
from workbench.core.messages import Role
from workbench.core.money import Usage
from workbench.core.state import State, Turn
from workbench.core.text import excerpt, size

MOST_SILENT_REPLIES = 4
MOST_FAULTY_REPLIES = 8
MOST_REFUSED_VERDICTS = 3
# For a model so quick that its working time would never run out.
MOST_STEPS: dict[Role, int] = {"manager": 40, "executor": 2000, "auditor": 200}
_WARN_AT = 0.85
_COMPACT_AT, _COMPACT_TO = 0.75, 0.5  # of the window; the gap keeps cached prefixes long-lived

_ANSWER_WITH: dict[Role, str] = {
    "manager": "`assign`, `finish`, `sleep`, `ask_user` or `give_up`",
    "executor": "`report`",
    "auditor": "`verdict`",
}
_WHY_NO_CALL = {
    "end": "Your reply held no tool call, and prose is not read.",
    "length": "Your reply was cut at the output limit before any tool call. Be briefer.",
    "refusal": "Your reply was stopped as a refusal. If you cannot do this, say why through the tool.",
    "rejected": "Your reply could not be read as a tool call. Keep to the tools' schemas.",
}


def propose(state: State, turn: Turn) -> Action:
    if turn.queue:
        return stuck.in_reply(turn) or calls.propose(state, turn, turn.queue[0])
    if turn.role == "manager" and turn.steering != state.steering:  # its answer would only be refused
        return emit(TurnEnded(role=turn.role, outcome="restarted", detail="The person made a change."))
    return (
        _summary(state, turn)
        or stuck.in_turn(state, turn)
        or _mistakes(state, turn)
        or _time(state, turn)
        or _foreign_changes(state, turn)
        or waking.tell_of_wakes(state, turn)
        or _compaction(state, turn)
        or _call(state, turn)
    )


def _mistakes(state: State, turn: Turn) -> Emit | None:
    if turn.silent_replies >= MOST_SILENT_REPLIES:
        return end_unanswered(state, turn, "no_answer", f"{turn.silent_replies} replies in a row held no tool call.")
    if turn.faulty_replies >= MOST_FAULTY_REPLIES:
        return end_unanswered(state, turn, "no_answer", f"{turn.faulty_replies} replies in a row held no valid call.")
    if turn.refused_verdicts >= MOST_REFUSED_VERDICTS:
        detail = f"{turn.refused_verdicts} verdicts were malformed, incomplete or made without a look."
        return end_unanswered(state, turn, "no_answer", detail)
    if turn.unanswered:
        text = f"{_WHY_NO_CALL[turn.stop]} Call a tool now. Your turn ends with {_ANSWER_WITH[turn.role]}."
        return emit(TurnNoted(role=turn.role, topic="no_call", text=text))
    return None


def _time(state: State, turn: Turn) -> Emit | None:
    seconds = state.config.limits.turn_seconds(turn.role)
    used = max(turn.seconds / seconds, turn.steps / MOST_STEPS[turn.role])
    if turn.warned_at is None and used >= _WARN_AT:
        text = f"Your time is nearly up. Call {_ANSWER_WITH[turn.role]} now, with what you have."
        return emit(TurnNoted(role=turn.role, topic="limit", text=text))
    if turn.warned_at is not None and turn.steps > turn.warned_at and used >= 1:
        detail = f"It ran out of time, after {turn.seconds:.0f} s of work in {turn.steps} replies."
        return end_unanswered(state, turn, "timeout", detail)
    return None


def _foreign_changes(state: State, turn: Turn) -> Emit | None:
    if not turn.untold:
        return None
    who = "The person, or a process that you started," if state.background else "The person"
    text = f"{who} changed these files meanwhile. Keep those changes: {excerpt(', '.join(turn.untold), 1500)}"
    return emit(TurnNoted(role=turn.role, topic="files", text=text))


def _compaction(state: State, turn: Turn) -> Compact | None:
    window, tokens = state.window(turn.role), sizes.estimate(turn.context)
    if not window or turn.context.compacted:
        return None
    if not turn.context.overflowed and (tokens < window * _COMPACT_AT or not turn.steps):
        return None
    density = min(turn.context.total_bytes / max(tokens, 1), sizes.BYTES_PER_TOKEN)
    return Compact(int(window * _COMPACT_TO * density))


def _summary(state: State, turn: Turn) -> Action | None:
    planned, summary = turn.context.summarising, turn.context.summary
    if planned is None:
        return None
    output = min(SUMMARY_TOKENS, (state.window(turn.role) or SUMMARY_TOKENS) // 8)
    if summary is not None:
        kept = excerpt(summary, output * 4) or NO_SUMMARY
        return emit(ContextSummarised(role=turn.role, through=planned.through, summary=kept))
    reserve = Usage(input_tokens=planned.request_bytes + _words_bytes(state), output_tokens=output)
    return CallModel(turn.role, "summary", state.model(turn.role), reserve, turn.retry_at)


def _call(state: State, turn: Turn) -> CallModel:
    model = state.model(turn.role)
    output = model.max_output_tokens
    if window := state.window(turn.role):
        # Some servers refuse a request whose input and output limit together pass the window.
        output = min(output, max(int(window * 0.95) - sizes.estimate(turn.context), window // 8))
    reserve = Usage(input_tokens=sizes.worst_case(turn.context) + _words_bytes(state), output_tokens=output)
    return CallModel(turn.role, "turn", model, reserve, turn.retry_at)


def _words_bytes(state: State) -> int:
    return sum(size(text) + sizes.PER_MESSAGE for text in state.words().values())

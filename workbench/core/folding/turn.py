"""How events move a role's turn along."""

import re

from workbench.core import events as e
from workbench.core.abilities import NOTE_TAKING
from workbench.core.calling.indirection import FIND_TOOLS, direct
from workbench.core.calling.redirection import redirected_turn
from workbench.core.calling.role_tools import ENDS_TURN
from workbench.core.deciding import sizes
from workbench.core.frozen import replace
from workbench.core.messages import Text, ToolCall
from workbench.core.state import FALLBACK_AFTER, Context, PendingCall, State, Turn
from workbench.core.text import digest, excerpt, one_line, size
from workbench.core.verdicts import Screenshot

_REMEMBERED_CALLS = 48
_MOST_SCREENSHOTS = 8
_NOT_A_LOOK = ("verdict", FIND_TOOLS, *NOTE_TAKING)


def fold_turn(state: State, record: e.Record) -> State:
    event, turn = record.event, state.turn
    if isinstance(event, e.TurnStarted):
        context = sizes.opened(event.fixed_bytes, event.other_bytes)
        turn = Turn(record.seq, event.role, event.tools, context, event.window, plan_revision=state.plan.revision)
        return replace(state, turn=replace(turn, constraints=len(state.config.constraints), steering=state.steering))
    if turn is None:
        return state
    match event:
        case e.TurnEnded():
            return replace(state, turn=None, in_flight=None)
        case e.ModelRequested() | e.ToolStarted():
            return replace(state, in_flight=event)
        case e.Billed(purpose="search"):  # a result in the same commit answers the call
            return replace(state, in_flight=None)
        case e.ModelReplied():
            return replace(state, in_flight=None, turn=redirected_turn(_replied(turn, event), state.config))
        case e.ModelFailed():
            return _failed(replace(state, in_flight=None), turn, event)
        case e.ToolFinished():
            return replace(state, in_flight=None, turn=_pictured(_finished(turn, event), event, record.seq))
        case e.CallLocated():
            queue = tuple(replace(p, real_path=event.path) if p.index == event.index else p for p in turn.queue)
            return replace(state, turn=replace(turn, queue=queue))
        case e.ExecutorEscalated():
            return replace(state, turn=replace(turn, context=sizes.unmeasured(turn.context)))
        case e.TurnNoted():
            return replace(state, turn=_noted(turn, event))
        case e.OutputDropped() | e.SummaryPlanned() | e.ContextSummarised():
            return replace(state, turn=replace(turn, context=_compacted(turn.context, event)))
    return state


def refreshed(turn: Turn) -> Turn:
    """After a person looked at it, a turn starts again without the strikes that stopped it."""
    context = replace(turn.context, overflowed=False, compacted=False)
    return replace(turn, recent=(), loop_noted=False, faulty_replies=0, failures=0, retry_at=None, context=context)


def _replied(turn: Turn, event: e.ModelReplied) -> Turn:
    turn = replace(turn, failures=0, retry_at=None, trouble="")
    prose = "".join(block.text for block in event.blocks if isinstance(block, Text)).strip()
    if event.purpose == "summary":
        return replace(turn, context=replace(turn.context, summary=prose))
    queue = tuple(replace(each, call=direct(each.call, turn.tools)) for each in _queue(event))
    return replace(
        turn,
        tools=turn.tools | {each.call.name: _changes(turn, each.call) for each in queue if each.call.agent},
        queue=queue,
        stop=event.stop,
        steps=turn.steps + 1,
        seconds=turn.seconds + event.seconds,
        unanswered=not queue and event.stop != "pause",
        prose=excerpt(prose, 2000) or turn.prose,
        silent_replies=0 if queue else turn.silent_replies + (event.stop != "pause"),
        faulty_replies=turn.faulty_replies + (event.stop != "pause"),  # until one of its calls proves well-formed
        looks_seen=turn.looks,
        unread_failure=False,
        context=sizes.replied(turn.context, event),
    )


def _changes(turn: Turn, call: ToolCall) -> bool:
    """An agent's own tools become known as it uses them."""
    return turn.tools.get(call.name, False) or bool(call.agent and call.agent.changes)


def _queue(event: e.ModelReplied) -> tuple[PendingCall, ...]:
    calls = [block for block in event.blocks if isinstance(block, ToolCall)]
    plain = [(call.id, call.name, call.arguments, call.broken) for call in calls]  # a wire's own item ids differ
    pending = [
        PendingCall(index, call, "twin" if call.id and plain[index] in plain[:index] else None)
        for index, call in enumerate(calls)
    ]
    if event.stop == "length" and calls and event.blocks[-1] is calls[-1]:
        pending[-1] = replace(pending[-1], flaw="cut")
    # A call that ends the turn goes last, so that the others are not lost.
    return tuple(sorted(pending, key=lambda item: item.call.name in ENDS_TURN))


def _failed(state: State, turn: Turn, event: e.ModelFailed) -> State:
    if event.problem == "transient":
        failures = turn.failures + 1
        turn = replace(turn, failures=failures, retry_at=event.retry_at, trouble=event.message)
        if state.config.models.fallback and failures % FALLBACK_AFTER == 0:
            # The two take turns while both fail. Only the first change need not wait.
            retry_at = None if failures == FALLBACK_AFTER else event.retry_at
            context = sizes.unmeasured(turn.context)
            turn = replace(turn, on_fallback=not turn.on_fallback, retry_at=retry_at, context=context)
    elif event.purpose == "summary" and event.problem in ("context", "rejected"):
        turn = replace(turn, context=replace(turn.context, summary=""))
    elif event.problem == "context":
        # It did not fit, whatever we estimated, so the window as we count is smaller than this request.
        window = min(filter(None, (event.context_window, state.window(turn.role), sizes.estimate(turn.context))))
        state = replace(state, windows={**state.windows, event.model: window})
        turn = replace(turn, context=replace(turn.context, overflowed=True, compacted=False))
    return replace(state, turn=turn)


def _finished(turn: Turn, event: e.ToolFinished) -> Turn:
    call = next(item.call for item in turn.queue if item.index == event.index)
    queue = tuple(item for item in turn.queue if item.index != event.index)
    context = sizes.grown(turn.context, sizes.of_result(event.text, len(event.images)))
    if event.outcome == "skipped":  # it says nothing about the model, so it breaks no run of repeats
        return replace(turn, queue=queue, context=context)
    essence = digest(call.name, call.arguments, call.broken, event.text, event.tree)
    invalid = event.outcome == "invalid"
    return replace(
        turn,
        queue=queue,
        faulty_replies=turn.faulty_replies if invalid else 0,
        unread_failure=turn.unread_failure or event.outcome != "ok",
        refused_verdicts=turn.refused_verdicts + (invalid and event.tool == "verdict"),
        looks=turn.looks + (event.outcome == "ok" and event.tool not in _NOT_A_LOOK),
        recent=(*turn.recent[1 - _REMEMBERED_CALLS :], essence),
        last_call=f"{event.tool} {one_line(event.subject, 300)}, which gave: {one_line(event.text, 300)}",
        loop_noted=turn.loop_noted and essence in turn.recent,
        context=context,
    )


def _pictured(turn: Turn, event: e.ToolFinished, seq: int) -> Turn:
    if turn.role != "auditor" or event.tool == "read_file":  # an image in a file may be the executor's work
        return turn
    address = re.search(r"https?://\S+", event.text)
    caption = one_line(f"{event.tool} {address[0] if address else event.subject}", 300)
    taken = (Screenshot(image=image, seq=seq, caption=caption) for image in event.images)
    return replace(turn, screenshots=(*turn.screenshots, *taken)[-_MOST_SCREENSHOTS:])


def _noted(turn: Turn, event: e.TurnNoted) -> Turn:
    return replace(
        turn,
        unanswered=turn.unanswered and event.topic != "no_call",
        untold=() if event.topic == "files" else turn.untold,
        warned_at=turn.steps if event.topic == "limit" else turn.warned_at,
        loop_noted=turn.loop_noted or event.topic == "loop",
        context=sizes.grown(turn.context, size(event.text) + sizes.PER_MESSAGE),
    )


def _compacted(context: Context, event: e.OutputDropped | e.SummaryPlanned | e.ContextSummarised) -> Context:
    if isinstance(event, e.OutputDropped):
        return sizes.shrunk(context, event.bytes_left)
    if isinstance(event, e.SummaryPlanned):
        return replace(context, summarising=event)
    left = context.summarising.bytes_left if context.summarising else context.total_bytes
    return sizes.shrunk(context, left + size(event.summary))

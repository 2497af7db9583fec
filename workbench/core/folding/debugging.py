"""What breakpoints, steps, edits at a stop and forks do to the state."""

from workbench.core import events as e
from workbench.core.calling.redirection import redirected_turn
from workbench.core.deciding import sizes
from workbench.core.frozen import replace
from workbench.core.imported import NO_FOLDER
from workbench.core.messages import Text, Thinking, ToolCall
from workbench.core.state import Origin, PendingCall, State, Stepping, Turn
from workbench.core.steering import tripping
from workbench.core.text import digest, size

FORKED = "A fork, which has done nothing yet."


def fold_debugging(state: State, record: e.Record) -> State:
    """It goes last, and sees the state with the event in it."""
    state = _fold_stops(state, record)
    if state.turn and (turn := _fold_turn(state.turn, record)) is not state.turn:
        state = replace(state, turn=turn)
    if state.config.breakpoints and not state.tripped and (why := tripping.after_event(state, record)):
        state = replace(state, tripped=why)
    return state


def _fold_stops(state: State, record: e.Record) -> State:
    match event := record.event:
        case e.ModelReplied(purpose="search"):  # its result is the move
            return state
        case e.ModelReplied() | e.ToolFinished():
            return replace(state, moves=state.moves + 1)
        case e.BreakpointsChanged():
            return replace(state, config=state.config.model_copy(update={"breakpoints": event.breakpoints}))
        case e.StepRequested():
            turn = state.turn.id if state.turn else None
            return replace(state, pausing=False, stepping=Stepping(event.stride, state.moves, state.round, turn))
        case e.TurnStarted() if state.stepping and state.stepping.turn is None:
            return replace(state, stepping=replace(state.stepping, turn=record.seq))
        case e.RunHeld(reason="paused" | "breakpoint") | e.RunEnded():
            return replace(state, stepping=None, tripped="", stopped_at=state.place)
        case e.RunResumed() if record.author == "person":
            return replace(state, stepping=None)
        case e.Bisected():
            check = replace(state.checks[event.check], bisected=True, culprit=event.culprit)
            return replace(state, checks={**state.checks, event.check: check}, worked=state.worked + event.seconds)
        case e.RunForked():
            return _forked(state, event, record.seq)
        case e.WorkspaceMoved():
            return replace(state, config=event.config, turn=state.turn and _moved_turn(state.turn, event))
        case e.RunImported() if event.format == e.BUNDLE:
            return _unbundled(state)
    return state


def _fold_turn(turn: Turn, record: e.Record) -> Turn:
    match event := record.event:
        case e.TurnStarted():
            return _read(turn, event.system_ref, event.tools_ref, event.opening)
        case e.ModelReplied() if event.purpose != "search":
            return replace(_read(turn, *map(_essence, event.blocks)), unseen={})
        case e.ToolFinished():
            unseen = {**turn.unseen, record.seq: event.index}
            return replace(_read(turn, event.index, event.outcome, event.text), unseen=unseen)
        case e.TurnNoted():
            return _read(turn, event.text)
        case e.SummaryPlanned():
            return replace(turn, unseen={})
        case e.CallEdited():
            first, *rest = turn.queue
            call = first.call.model_copy(update={"arguments": event.arguments, "broken": None})
            edited = replace(
                first, call=call, edited=True, guarded=None, flaw=None, real_path=None, approved=False, outside=False
            )
            return replace(turn, queue=(edited, *rest))
        case e.BriefingEdited(opening=text) | e.ResultReplaced(text=text):
            # The old text is still counted, which errs on the safe side of a cap.
            return replace(_read(turn, text), context=sizes.grown(turn.context, size(text) + 2 * sizes.PER_MESSAGE))
    return turn


def _read(turn: Turn, *parts: object) -> Turn:
    return replace(turn, digest=digest(turn.digest, *parts))


def _essence(block: Text | Thinking | ToolCall) -> object:
    return (block.id, block.name, block.arguments) if isinstance(block, ToolCall) else block.text


def _unbundled(state: State) -> State:
    """From here on it names no folder and no file, so that nothing which reads the run looks there."""
    untied: dict[str, object] = {
        "workspace": NO_FOLDER,
        "copy_of": None,
        "former": (),
        "mcp_files": (),
        "environment": {},
        "trial": None,
    }
    origins = tuple(replace(origin, contest=None) for origin in state.origins)
    return replace(state, config=state.config.model_copy(update=untied), origins=origins)


def _forked(state: State, event: e.RunForked, seq: int) -> State:
    """It keeps the work and the settings, and nothing that was granted to, or pending for, its parent alone."""
    if event.foreign:
        state = replace(state, outside_rules=e.RulesRead(), plugins=e.PluginsLoaded(), protection=None)
    plan = state.plan
    for node in state.plan.nodes.values():
        if node.status == "blocked":
            plan = plan.put(replace(node, status="open"))
    return replace(
        state,
        config=event.config,
        created_at=state.at,
        origins=(*state.origins, Origin(event.parent, seq - 1, state.config.workspace, event.contest)),
        inherited=state.spend,
        own_spend={},
        plan=plan,
        turn=state.turn and _forked_turn(state, state.turn, event),
        hold=e.RunHeld(reason="paused", detail=FORKED),
        ended=None,
        in_flight=None,
        pausing=False,
        stepping=None,
        tripped="",
        stopped_at=state.place,
        gate=None,
        deferred=(),
        grants=(),
        reviewed=tuple(review for review in state.reviewed if review in ("plan", "verdict")),
        rollback=None,
        background=False,
    )


def _forked_turn(state: State, turn: Turn, event: e.RunForked) -> Turn:
    old, new = state.config, event.config
    context = turn.context if old.models == new.models else sizes.unmeasured(turn.context)
    prompt = new.prompts.get(turn.role, "") if old.prompts != new.prompts else ""
    queue = tuple(replace(each, approved=False, outside=False, real_path=None) for each in turn.queue)
    queue = tuple(map(_unjudged, queue)) if event.foreign else queue
    context = sizes.grown(context, size(prompt) + size(new.workspace))
    return redirected_turn(replace(turn, queue=queue, context=context, on_fallback=False), new)


def _moved_turn(turn: Turn, event: e.WorkspaceMoved) -> Turn:
    queue = tuple(replace(each, real_path=None) for each in turn.queue)
    return redirected_turn(replace(turn, queue=queue), event.config)


def _unjudged(pending: PendingCall) -> PendingCall:
    """A guard's "allow" would skip the gate, and so would the word that an agent has made the call already."""
    agent = pending.call.agent and pending.call.agent.model_copy(update={"stage": "asks"})
    return replace(pending, call=pending.call.model_copy(update={"agent": agent}), guarded=None)

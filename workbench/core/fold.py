"""Events in, state out. Pure: the same records always give the same state."""

from collections.abc import Iterable
from typing import TypeVar

from workbench.core import events as e
from workbench.core.folding.debugging import fold_debugging
from workbench.core.folding.pages import fold_pages
from workbench.core.folding.plugins import fold_plugins
from workbench.core.folding.round import fold_round
from workbench.core.folding.sharing import fold_sharing
from workbench.core.folding.steering import fold_steering
from workbench.core.folding.turn import fold_turn, refreshed
from workbench.core.folding.waking import answered, fold_waking
from workbench.core.frozen import replace
from workbench.core.imported import fold_imported
from workbench.core.state import Share, Spend, State

Key = TypeVar("Key")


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
    # The turn goes last, so that the others see it as it was before: with the call that just finished.
    state = answered(fold_steering(_fold_run(state, record), record), record)
    state = fold_turn(fold_sharing(fold_round(state, record), event), record)
    return fold_debugging(fold_waking(fold_plugins(fold_pages(state, event), event), record), record)


def _bill(state: State, event: e.Billed) -> State:
    calls = 0 if isinstance(event, e.UsageImported) else 1
    call = Spend(event.usage, event.nano_usd or 0, calls, event.nano_usd is None, event.estimated)
    by_node = _added(state.spend_by_node, state.work.contract.node, event) if state.work else state.spend_by_node
    return replace(
        state,
        spend={**state.spend, event.role: state.spend.get(event.role, Spend()) + call},
        own_spend={**state.own_spend, event.role: state.own_spend.get(event.role, Spend()) + call},
        spend_by_round=_added(state.spend_by_round, state.round, event),
        spend_by_node=by_node,
    )


def _added(shares: dict[Key, Share], key: Key, event: e.Billed) -> dict[Key, Share]:
    share = shares.get(key, Share())
    return {**shares, key: Share(share.tokens + event.usage.total, share.nano_usd + (event.nano_usd or 0))}


def _fold_run(state: State, record: e.Record) -> State:
    match event := record.event:
        case e.ModelReplied() | e.ToolFinished() | e.WorkCutShort():
            return replace(state, worked=state.worked + event.seconds)
        case e.CheckFinished():
            return replace(state, worked=state.worked + event.result.seconds)
        case e.WorkerStarted():
            return _rescan(replace(state, protection=event.protection))
        case e.RunImported() | e.RunForked() | e.TurnStarted():
            return fold_imported(state, event)
        case e.PauseRequested():
            return replace(state, pausing=True)
        case e.RunHeld():
            return replace(state, hold=event)
        case e.RunResumed():
            return _resumed(state)
        case e.LimitsChanged():
            pool = state.config.pool if event.limits.max_nano_usd == state.config.limits.max_nano_usd else None
            changes = {"limits": event.limits, "pool": event.pool or pool}
            return replace(state, config=state.config.model_copy(update=changes))
        case e.QuestionAsked():
            return replace(state, question=event, hold=e.RunHeld(reason="question", detail=event.question))
        case e.QuestionAnswered() if state.question:
            answers = (*state.answers, (state.question.question, event.text))
            return _rescan(
                replace(state, question=None, hold=None, answers=answers, barren=0, effects=state.effects + 1)
            )
        case e.FollowUpGiven():
            state = replace(state, ended=None, barren=0, follow_ups=(*state.follow_ups, event.text))
            return _rescan(replace(state, effects=state.effects + 1))
        case e.RunEnded():
            return replace(state, ended=event, hold=None, question=None, pausing=False)
    return state


def _resumed(state: State) -> State:
    if state.hold and state.hold.reason in ("gate", "question"):  # only an answer lifts these
        return replace(state, pausing=False)
    if state.hold and state.hold.reason == "stuck":
        node = state.plan.nodes.get(state.work.contract.node) if state.work else None
        state = replace(state, barren=0, plan=state.plan.put(replace(node, failures=0)) if node else state.plan)
    if state.hold and state.hold.reason == "provider":
        state = replace(state, windows={})  # the person may have given the model a larger one
    turn = state.turn and refreshed(state.turn)
    return _rescan(replace(state, hold=None, pausing=False, turn=turn, effects=state.effects + 1))


def _rescan(state: State) -> State:
    """The person may have changed the files meanwhile. An audit under way stays bound to its snapshot."""
    return state if state.turn else replace(state, scanned=False)

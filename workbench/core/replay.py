"""Drives today's `decide` over a recording. Nothing is performed: each recorded effect stands in for the real one.

Only kinds and arguments are compared, never the harness's own wording, so that rewording breaks no old run.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, assert_never

from workbench.core import actions as a
from workbench.core import events as e
from workbench.core.decide import decide
from workbench.core.fold import fold
from workbench.core.state import State
from workbench.core.text import digest, one_line

Shape = tuple[str, dict[str, Any]]  # a kind of event, and what it must hold

_WORDING: dict[str, Any] = {
    "tool_finished": {"text": True, "subject": True},
    "woke_up": {"causes": True},
    "memory_summarised": {"text": True},
    "turn_noted": {"text": True},
    "turn_ended": {"detail": True},
    "run_held": {"detail": True},
    "run_ended": {"answer": True},
    "stall_noted": {"text": True},
    "executor_escalated": {"why": True},
    "check_retired": {"reason": True},
    "check_finished": {"result": {"output"}},
    "fact_verified": {"fact": {"evidence"}},
    "fact_broken": {"evidence": True},
    "finish_refused": {"reasons": True},
    "contract_withdrawn": {"reason": True},
    "gate_answered": {"subject": True},
    "context_summarised": {"summary": True},
    "verdict_reached": {
        "verdict": {"title": True, "objections": {"__all__": {"evidence"}}, "criteria": {"__all__": {"text"}}}
    },
}
_FROM_OUTSIDE = (
    e.WorkerStarted,
    e.AlarmRang,
    e.RulesRead,
    e.CallLocated,
    e.RunResumed,
    e.WorkCutShort,
    e.PluginsLoaded,
    e.PluginFailed,
    e.CallGuarded,
)


@dataclass(frozen=True)
class Replay:
    events: int  # that agreed
    diverged_at: int | None = None
    expected: str = ""  # what the engine does there
    recorded: str = ""
    imported: bool = False  # from another tool: its events were read, but the engine decided none of them


def replay(records: Iterable[e.Record]) -> Replay:
    state, seq, earlier = None, 0, list[State]()
    try:
        for batch in _batches(records):
            if state is None or _is_from_outside(batch[0]):
                earlier += [state] if state else []
            elif (difference := _compare(state, batch)) and not any(_was_under_way(old, batch) for old in earlier):
                return difference
            else:
                earlier = [state] if isinstance(batch[0].event, e.CheckStarted) else []  # it uses up its approval
            for record in batch:
                state, seq = fold(state, record), record.seq
    except Exception as error:  # a changed recording can break any assumption
        return Replay(
            seq, seq + 1, "an event that can follow the earlier ones", one_line(str(error) or repr(error), 300)
        )
    return Replay(seq, imported=bool(state and state.foreign_record))


def _batches(records: Iterable[e.Record]) -> Iterator[list[e.Record]]:
    batch: list[e.Record] = []
    for record in records:
        batch.append(record)
        if not record.more:
            yield batch
            batch = []
    if batch:
        yield batch


def _compare(state: State, batch: list[e.Record]) -> Replay | None:
    first = batch[0]
    action = None if state.in_flight and not isinstance(first.event, e.ToolStarted) else decide(state)
    shapes = _shapes(state, action, first.event) if action else [_result(state, first.event)]
    for place, (kind, wanted) in enumerate(shapes):
        record = batch[min(place, len(batch) - 1)]
        held = record.event.model_dump(mode="json")
        if place >= len(batch) or record.event.kind != kind:
            return Replay(record.seq - 1, record.seq, kind, record.event.kind if place < len(batch) else "no more")
        if found := _difference(wanted, held, kind):
            return Replay(record.seq - 1, record.seq, *found)
    if isinstance(action, a.Emit) and len(batch) > len(shapes):
        extra = batch[len(shapes)]
        return Replay(extra.seq - 1, extra.seq, "no more", extra.event.kind)
    return None


def _was_under_way(state: State, batch: list[e.Record]) -> bool:
    """The person may speak during a check or a snapshot, which was then decided on an earlier state."""
    return isinstance(
        batch[0].event, e.SnapshotTaken | e.CheckFinished | e.Bisected | e.RoundRecorded
    ) and not _compare(state, batch)


def _is_from_outside(record: e.Record) -> bool:
    """What the person or the world brought about, and no decision did."""
    event = record.event
    if record.author in ("person", "outside") or isinstance(event, e.AgentLeft):
        return True
    if isinstance(event, e.RunHeld):
        return event.reason == "workspace" or event.limit in ("day", "pool")
    return isinstance(event, _FROM_OUTSIDE) or (isinstance(event, e.SnapshotTaken) and event.cause == "call")


def _result(state: State, recorded: e.Event) -> Shape:
    intent = state.in_flight
    if isinstance(intent, e.ModelRequested):
        kind = e.ModelFailed.kind if isinstance(recorded, e.ModelFailed) else e.ModelReplied.kind
        return kind, {"role": intent.role, "purpose": intent.purpose, "model": intent.model}
    assert intent and state.turn
    call = {"role": intent.role, "tool": intent.tool, "call_id": intent.call_id, "index": state.turn.queue[0].index}
    return e.ToolFinished.kind, call


def _shapes(state: State, action: a.Action, recorded: e.Event) -> list[Shape]:
    match action:
        case a.Emit():
            return [_shape(event, action.events[0]) for event in action.events]
        case a.TakeSnapshot():
            return [(e.SnapshotTaken.kind, {"cause": action.cause, "before": state.tree})]
        case a.OpenTurn():
            return [(e.TurnStarted.kind, {"role": action.role})]
        case a.CallModel():
            call = {"role": action.role, "purpose": action.purpose, "model": action.model.id}
            read = {"words": list(state.words()), "digest": state.turn.digest if state.turn else ""}
            return [(e.ModelRequested.kind, call | read)]
        case a.Compact():
            no_room = isinstance(recorded, e.TurnEnded | e.RunHeld)
            return [(recorded.kind if no_room else e.OutputDropped.kind, {})]
        case a.RunTool():
            tool = action.pending.call
            return [(e.ToolStarted.kind, {"tool": tool.name, "call_id": tool.id, "digest": digest(tool.arguments)})]
        case a.RunCheck() if isinstance(recorded, e.CheckFinished):
            return [(recorded.kind, {"check": action.check, "purpose": action.purpose, "tree": state.tree})]
        case a.RunCheck():
            return [(e.CheckStarted.kind, {"check": action.check})]
        case a.Bisect():
            return [(e.Bisected.kind, {"check": action.check})]
        case a.RecordRound():
            return [(e.RoundRecorded.kind, {})]
        case a.OpenGate():
            return [(e.GateOpened.kind, {"gate": action.gate.model_dump(include={"id", "kind", "tool", "arguments"})})]
        case a.RollBack() | a.Wait():  # a rollback is the person's own event
            return [("waiting", {})]
        case _:
            assert_never(action)


def _shape(event: e.Event, first: e.Event) -> Shape:
    if isinstance(event, e.WorkReported) and isinstance(first, e.TurnEnded):
        return event.kind, {}  # the harness wrote it, for an executor that made none
    return event.kind, event.model_dump(mode="json", exclude=_WORDING.get(event.kind))


def _difference(wanted: Any, held: Any, where: str) -> tuple[str, str] | None:
    if isinstance(wanted, dict) and isinstance(held, dict):
        pairs = [(value, held.get(name), f"{where}.{name}") for name, value in wanted.items()]
    elif isinstance(wanted, list) and isinstance(held, list) and len(wanted) == len(held):
        pairs = [(*pair, f"{where}[{place}]") for place, pair in enumerate(zip(wanted, held, strict=True))]
    elif wanted == held:
        return None
    elif where.endswith(".digest"):
        return f"{where.removesuffix('.digest')} with what the earlier events hold", "one made from something else"
    else:
        return f"{where} = {one_line(repr(wanted), 300)}", one_line(repr(held), 300)
    return next(filter(None, (_difference(*pair) for pair in pairs)), None)

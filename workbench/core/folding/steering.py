"""What the person's answers and corrections do to the state."""

from workbench.core import events as e
from workbench.core.folding.round import abandon_work, tell_manager, with_fact
from workbench.core.frozen import replace
from workbench.core.gates import Gate, Grant
from workbench.core.plan import DONE, Criterion
from workbench.core.plan_edits import describe_edit
from workbench.core.state import State
from workbench.core.text import excerpt, one_line


def fold_steering(state: State, record: e.Record) -> State:
    match event := record.event:
        case e.GateOpened():
            hold = e.RunHeld(reason="gate", detail=f"{one_line(event.gate.subject, 300)} — {event.gate.why}")
            return replace(state, gate=event.gate, gate_since=record.at, gates_opened=state.gates_opened + 1, hold=hold)
        case e.GateAnswered():
            return _answered(state, event)
        case e.ToolStarted() if state.grants and state.turn:
            return _used(state, event.tool, state.turn.queue[0].call.arguments)
        case e.CheckStarted() if state.grants:
            return _used(state, "", {"command": event.check})
        case e.ControlsChanged():
            config = state.config.model_copy(update=dict(event))
            return replace(state, config=config, effects=state.effects + 1, scanned=state.scanned and bool(state.turn))
        case e.RulesRead():
            return replace(state, outside_rules=event, effects=state.effects + 1)
        case e.GuidanceGiven():
            given, guidance = state.guidance_given + 1, {**state.guidance, event.id: event}
            return replace(state, guidance=guidance, guidance_given=given, unheard=(*state.unheard, event.id))
        case e.GuidanceWithdrawn():
            return _without_guidance(state, {event.id}, {event.id})
        case e.ModelReplied() if event.purpose == "turn" and isinstance(state.in_flight, e.ModelRequested):
            return _heard(state, state.in_flight)
        case e.ConstraintAdded():
            config = state.config.model_copy(update={"constraints": (*state.config.constraints, event.text)})
            return replace(state, config=config)
        case e.PlanEdited() if record.author == "person":
            return _corrected(state, "changed the plan: " + "; ".join(map(describe_edit, event.edits)))
        case e.ContractWithdrawn():
            state = tell_manager(state, f"The contract for {event.node} was withdrawn unaudited. {event.reason}")
            return replace(abandon_work(state), stage="between", scanned=False, barren=max(0, state.barren - 1))
        case e.VerdictOverruled() if event.node:
            return _overruled(state, event.node, event)
        case e.VerdictOverruled() | e.FollowUpGiven() | e.RunForked():
            return replace(state, accepted=isinstance(event, e.VerdictOverruled))
        case e.FactRetracted():
            return _retracted(state, event)
        case e.RollbackRequested():
            return replace(state, rollback=event)
        case e.FilesRolledBack():
            kept = (
                f" These were left as they are: {excerpt('; '.join(event.conflicts), 600)}" if event.conflicts else ""
            )
            state = _corrected(state, f"rolled back the file changes of round {event.number}.{kept}")
            state = _unverified(state, event.number) if event.changed or event.resumed else state
            return replace(state, rollback=None, scanned=False)
        case e.RunEnded():
            return replace(state, gate=None, deferred=(), grants=(), plan=_unblocked(state, state.deferred).plan)
    return state


def _corrected(state: State, what: str) -> State:
    state = tell_manager(state, f"The person {excerpt(what, 1500)}")
    return replace(state, steering=state.steering + 1, barren=0)


def _unverified(state: State, number: int) -> State:
    """A check notices by itself that its work was rolled back. An auditor's word does not."""
    for fact in [fact for fact in state.facts.values() if fact.round == number and not fact.check]:
        node = state.plan.nodes.get(fact.node or "")
        if node and node.status == "verified":
            stale = replace(node, status="stale", failure=f"The person rolled round {number} back.")
            state = replace(state, plan=state.plan.put(stale))
        state = with_fact(state, fact.model_copy(update={"status": "retired"}))
    return state


def _answered(state: State, event: e.GateAnswered) -> State:
    if not state.gate or state.gate.id != event.gate:
        return _answered_late(state, next(gate for gate in state.deferred if gate.id == event.gate), event)
    gate = state.gate
    state = replace(state, gate=None, hold=None if state.hold and state.hold.reason == "gate" else state.hold)
    if event.answer == "deferred" and gate.node:
        plan = state.plan.put(replace(state.plan.nodes[gate.node], status="blocked"))
        news = f"{gate.node} is blocked until the person answers. Go on with work that does not need it; "
        state = tell_manager(state, news + "if there is none, call `finish`, and the run will wait for them.")
        return replace(state, plan=plan, deferred=(*state.deferred, gate))
    if event.answer == "lifted":
        return state
    if gate.kind == "call":
        return _approved_call(state, event) if event.answer == "approved" else state
    if gate.kind == "check":
        grant = (Grant(tool="", arguments=gate.arguments),) if event.answer == "approved" else ()
        return replace(state, grants=(*state.grants, *grant))
    if event.answer == "denied" and gate.kind == "verdict":
        state = _corrected(state, f"objects to the verdict on {gate.node}: {event.reason}")
    if event.answer == "approved" or gate.kind == "verdict":
        state = replace(state, reviewed=(*state.reviewed, gate.kind))
    # The files may have changed while the person looked.
    return replace(state, scanned=False)


def _approved_call(state: State, event: e.GateAnswered) -> State:
    assert state.turn
    first, *rest = state.turn.queue
    first = replace(first, approved=True, outside=event.outside)
    if event.arguments is not None:
        first = replace(
            first,
            call=first.call.model_copy(update={"arguments": event.arguments}),
            edited=True,
            real_path=None,
            guarded=None,
        )
    return replace(state, turn=replace(state.turn, queue=(first, *rest)))


def _answered_late(state: State, gate: Gate, event: e.GateAnswered) -> State:
    state = replace(_unblocked(state, (gate,)), deferred=tuple(other for other in state.deferred if other != gate))
    arguments = gate.arguments if event.arguments is None else event.arguments
    if event.answer == "approved" and gate.tool:
        grant = Grant(tool=gate.tool, arguments=arguments, outside=event.outside, node=gate.node)
        state = replace(state, grants=(*state.grants, grant))
    if event.answer != "lifted":
        what = f"{event.answer} {gate.tool or 'the contract'} {excerpt(str(arguments), 1000)}. {event.reason}".strip()
        if node := state.plan.nodes.get(gate.node or ""):  # so that its next executor hears of it
            state = replace(state, plan=state.plan.put(replace(node, failure=f"It waited for the person, who {what}")))
        state = _corrected(state, f"{what} {gate.node} is open again.")
    if state.hold and state.hold.reason == "gate" and not state.gate:
        state = replace(state, hold=None, closing=None, stage="between", scanned=False)
    return state


def _unblocked(state: State, gates: tuple[Gate, ...]) -> State:
    for gate in gates:
        node = state.plan.nodes.get(gate.node or "")
        if node and node.status == "blocked":
            state = replace(state, plan=state.plan.put(replace(node, status="open")))
    return state


def _used(state: State, tool: str, arguments: object) -> State:
    used = state.grant_for(tool, arguments)
    return replace(state, grants=tuple(grant for grant in state.grants if grant is not used))


def _heard(state: State, request: e.ModelRequested) -> State:
    once = {key for key in request.words if key in state.guidance and state.guidance[key].once}
    saw = state.turn.plan_revision if state.turn and request.role == "manager" else state.manager_saw
    return replace(_without_guidance(state, once, set(request.words)), manager_saw=saw)


def _without_guidance(state: State, gone: set[str], heard: set[str]) -> State:
    guidance = {key: given for key, given in state.guidance.items() if key not in gone}
    return replace(state, guidance=guidance, unheard=tuple(key for key in state.unheard if key not in heard))


def _overruled(state: State, node_id: str, event: e.VerdictOverruled) -> State:
    node = state.plan.nodes[node_id]
    if event.accepted:
        node = replace(node, status="accepted", acceptance=event.reason, failures=0)
    else:
        failure, pins = f"The person rejected it: {event.reason}", tuple(dict.fromkeys((*node.pins, "status")))
        node = replace(node, status="failed", acceptance="", failure=failure, pins=pins)
        for fact in [fact for fact in state.facts.values() if fact.node == node_id]:
            state = with_fact(state, fact.model_copy(update={"status": "retired"}))
    what = f"{'accepted' if event.accepted else 'rejected'} {node_id} against its verdict: {event.reason}"
    return _corrected(replace(state, plan=state.plan.put(node)), what)


def _retracted(state: State, event: e.FactRetracted) -> State:
    fact = state.facts[event.fact]
    node = state.plan.nodes.get(fact.node or "")
    if node and node.status in DONE and Criterion(text=fact.text, check=fact.check) in node.criteria:
        stale = replace(node, status="stale", failure=f"The person retracted {fact.id}: {event.reason}")
        state = replace(state, plan=state.plan.put(stale))
    state = with_fact(state, fact.model_copy(update={"status": "retired"}))
    return _corrected(state, f"retracted the fact {one_line(fact.text, 300)!r}: {event.reason}")

"""Which actions are held for a person, or refused outright, by the run's level, rules and reviews."""

from dataclasses import replace

from workbench.core import agents, listing
from workbench.core.actions import Action, Bisect, CallModel, Emit, OpenGate, OpenTurn, RunCheck, RunTool, emit
from workbench.core.calling.calls import finished, subject
from workbench.core.calling.role_tools import Assign
from workbench.core.calling.schema import parameters
from workbench.core.config import Review
from workbench.core.deciding.endings import interrupt_turn
from workbench.core.deciding.sharing import paths_of
from workbench.core.events import (
    Bisected,
    CheckFinished,
    ContractWithdrawn,
    Event,
    GateAnswered,
    RoundStarted,
    RunEnded,
    RunHeld,
)
from workbench.core.gates import Gate, Grant
from workbench.core.policy.judge import Setting, judge_check
from workbench.core.policy.rules import SHELL_TOOLS, WRITING_TOOLS, Rule
from workbench.core.results import CheckResult
from workbench.core.state import State
from workbench.core.verdicts import Verdict


def rules_in_force(state: State) -> tuple[Rule, ...]:
    tightening = (rule for rule in state.outside_rules.unvetted if rule.effect != "allow")
    return (*state.config.rules, *state.outside_rules.rules, *tightening)


def setting(state: State) -> Setting:
    config = state.config
    return Setting(
        autonomy=config.autonomy,
        rules=rules_in_force(state),
        workspace=config.workdir,
        protect=config.protect,
        confined=bool(state.protection and state.protection.level == "sandbox"),
        writable=config.sandbox.writable,
        rebuildable=config.rebuildable,
    )


def admit(state: State, action: Action) -> Action:
    if isinstance(action, RunTool):
        return _admit_call(state, action)
    if isinstance(action, RunCheck):
        return _admit_check(state, action)
    if isinstance(action, Bisect) and judge_check(setting(state), action.check).effect != "allow":
        return emit(Bisected(check=action.check, culprit=None, tried=0))  # nothing that asks is run again unasked
    if isinstance(action, CallModel) and (
        why := agents.refusal(state.config, rules_in_force(state)) or agents.unsafe(state)
    ):
        return emit(RunHeld(reason="provider", detail=why))
    review = _review(state, action)
    return OpenGate(review) if review else action


def while_held(state: State, gate: Gate) -> Emit | None:
    """A gate ends without an answer when nothing asks for it any more, or when the person is away."""
    if not _still_asks(state, gate):
        return emit(GateAnswered(gate=gate.id, subject=gate.subject, answer="lifted"))
    if state.alarm is None or state.at < state.alarm:
        return None
    assert gate.node
    why = f"Gate {gate.id} was deferred, since the person is away."
    deferral = GateAnswered(gate=gate.id, subject=gate.subject, answer="deferred")
    return emit(*interrupt_turn(state, why), ContractWithdrawn(node=gate.node, reason=why), deferral)


def denied_check(state: State, action: RunCheck, why: str) -> Event:
    assert state.tree
    result = CheckResult(outcome="error", output=f"Not run. {why}")
    return CheckFinished(check=action.check, purpose=action.purpose, tree=state.tree, result=result, rerun=action.rerun)


def _still_asks(state: State, gate: Gate) -> bool:
    if gate.kind == "call" and state.turn:
        return isinstance(_admit_call(state, RunTool(state.turn.role, state.turn.queue[0])), OpenGate)
    if gate.kind == "check":
        return isinstance(_admit_check(state, RunCheck(gate.subject, "standing")), OpenGate)
    return gate.kind in state.config.reviews


def _admit_call(state: State, action: RunTool) -> Action:
    assert state.turn
    pending, call = action.pending, action.pending.call
    ruling = agents.judge(setting(state), action.role, call, state.turn.tools[call.name], pending.real_path)
    if pending.guarded and pending.guarded.effect and ruling.effect != "deny" and not call.is_made:
        ruling = replace(ruling, effect=pending.guarded.effect, why=pending.guarded.why, always=())
    if ruling.effect == "deny":
        return emit(finished(action.role, pending, "denied", f"Not run. {ruling.why}"))
    if (
        call.name in WRITING_TOOLS
        and not call.is_made
        and (stale := set(paths_of(state, pending)) & set(state.turn.unread))
    ):
        text = (
            f"Not run: somebody else changed {min(stale)} meanwhile. "
            "Read it with `read_file`, then write in a later reply, and keep their change."
        )
        return emit(finished(action.role, pending, "denied", text))
    if ruling.effect == "allow" or pending.approved:
        return action
    if grant := state.grant_for(call.name, call.arguments):
        return replace(action, pending=replace(pending, approved=True, outside=grant.outside))
    can_leave = action.role == "executor" and call.name in SHELL_TOOLS and setting(state).confined
    gate = Gate(
        id=_next_id(state),
        kind="call",
        why=ruling.why,
        subject=subject(call) or call.name,
        node=state.work.contract.node if state.work else None,
        role=action.role,
        tool=call.name,
        arguments=call.arguments,
        can_leave_sandbox=can_leave,
        needs_outside=can_leave and ruling.outside,
        always=ruling.always,
    )
    return OpenGate(gate)


def _admit_check(state: State, action: RunCheck) -> Action:
    ruling, arguments = judge_check(setting(state), action.check), {"command": action.check}
    if ruling.effect == "deny":
        return emit(denied_check(state, action, ruling.why))
    if ruling.effect == "allow" or action.check in state.config.checks:  # the person wrote that one
        return action
    if Grant(tool="", arguments=arguments) in state.grants:
        return action
    node = state.work.contract.node if state.work else None
    gate = Gate(id=_next_id(state), kind="check", why=ruling.why, subject=action.check, node=node)
    return OpenGate(gate.model_copy(update={"arguments": arguments, "always": ruling.always}))


def _review(state: State, action: Action) -> Gate | None:
    due: set[Review] = set(state.config.reviews) - set(state.reviewed)
    first, work = action.events[0] if isinstance(action, Emit) else None, state.work
    if action == OpenTurn("executor") and work and "plan" in due:
        plan = listing.plan_lines(state.plan, 20_000)
        return _gate(state, "plan", "You asked to review the first plan.", "The plan", plan)
    if action == OpenTurn("executor") and work and "contract" in due:
        contract = work.contract
        lines = [f"- {c.text}" + (f"\n  Check: {c.check}" if c.check else "") for c in contract.criteria]
        why, title = "You asked to review each contract.", state.plan.nodes[contract.node].title
        arguments = {"goal": contract.goal, "criteria": [c.model_dump(exclude_none=True) for c in contract.criteria]}
        schema = parameters(Assign)
        del schema["properties"]["node"]
        gate = _gate(state, "contract", why, title, "\n".join([contract.goal, *lines]))
        return gate.model_copy(update={"arguments": arguments, "parameters": schema})
    if isinstance(first, RoundStarted) and work and work.verdict and "verdict" in due:
        title = f"{'Passed' if work.verdict.passed else 'Failed'}: {work.verdict.title}"
        return _gate(state, "verdict", "You asked to review each verdict.", title, _evidence(work.verdict))
    if isinstance(first, RunEnded) and first.status in ("verified", "claimed") and "result" in due:
        return _gate(state, "result", "You asked to review the final result.", "The result", first.answer.text())
    return None


def _gate(state: State, kind: Review, why: str, title: str, detail: str) -> Gate:
    node = state.work.contract.node if state.work else None
    return Gate(id=_next_id(state), kind=kind, why=why, subject=title, node=node, detail=detail)


def _evidence(verdict: Verdict) -> str:
    lines = [f"{'Met' if item.met else 'Not met'}: {item.text}\n  {item.evidence}" for item in verdict.criteria]
    return "\n".join([*lines, *(f"{objection.title}: {objection.evidence}" for objection in verdict.objections)])


def _next_id(state: State) -> str:
    return f"g{state.gates_opened + 1}"

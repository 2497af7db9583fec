"""Approving and denying. An answer binds to one gate, and so to one action and its arguments."""

from pydantic import ValidationError

from workbench.core import events as e
from workbench.core.actions import RunCheck
from workbench.core.calling.calls import finished
from workbench.core.calling.role_tools import Assign
from workbench.core.calling.schema import explain
from workbench.core.commands import Approve, Deny
from workbench.core.deciding import rounds
from workbench.core.deciding.gating import denied_check, setting
from workbench.core.deciding.managing import criteria_of
from workbench.core.errors import BadInput
from workbench.core.gates import Gate
from workbench.core.messages import Json, ToolCall
from workbench.core.plan_edits import EditNode
from workbench.core.planning import apply_edits
from workbench.core.policy.judge import judge_call
from workbench.core.policy.rules import Rule
from workbench.core.state import State
from workbench.core.verdicts import Contract


def find_gate(state: State, gate_id: str | None) -> Gate:
    found = [gate for gate in state.open_gates if gate_id is None or gate.id == gate_id.strip().lower()]
    if len(found) == 1:
        return found[0]
    listed = ", ".join(gate.id for gate in state.open_gates)
    if found:
        raise BadInput(f"Several gates are open. Name one of {listed}.")
    raise BadInput(f"Gate {gate_id} is not open. Open: {listed or 'none'}." if gate_id else "No gate is open.")


def always_rules(state: State, command: Approve) -> tuple[Rule, ...]:
    if not command.always:
        return ()
    gate = find_gate(state, command.gate)
    if not gate.always or command.arguments not in (None, gate.arguments):
        raise BadInput("No narrow rule covers this, so it can only be approved once.")
    return tuple(Rule(effect="allow", pattern=pattern) for pattern in gate.always)


def approve(state: State, command: Approve) -> list[e.Event]:
    gate = find_gate(state, command.gate)
    edited = None if command.arguments == gate.arguments else command.arguments
    if command.outside and not gate.can_leave_sandbox:
        raise BadInput("Only a command of the executor's in a sandboxed run can be let out of the sandbox.")
    needs_outside = gate.needs_outside
    if edited is not None:
        gate.check_edit(edited)
    if edited is not None and gate.tool and gate.role:
        ruling = judge_call(setting(state), gate.role, ToolCall(id="", name=gate.tool, arguments=edited), True)
        if ruling.effect == "deny":
            raise BadInput(f"The edited call is refused. {ruling.why}")
        needs_outside = needs_outside and ruling.outside
    outside = needs_outside if command.outside is None else command.outside
    answer = e.GateAnswered(gate=gate.id, subject=gate.subject, answer="approved", arguments=edited, outside=outside)
    if edited is not None and gate.kind == "contract" and gate == state.gate:
        return [*_edited_contract(state, gate, edited), answer]
    return [answer]


def deny(state: State, command: Deny) -> list[e.Event]:
    gate, reason = find_gate(state, command.gate), command.reason.strip()
    answer = e.GateAnswered(gate=gate.id, subject=gate.subject, answer="denied", reason=reason)
    why = "The person denied it." + (f" Their reason: {reason}" if reason else "")
    if gate != state.gate:
        return [answer]
    if gate.kind == "call" and state.turn:
        return [answer, finished(state.turn.role, state.turn.queue[0], "denied", f"Not run. {why}")]
    if gate.kind == "check":
        proposed = rounds.propose(state)
        purpose = proposed.purpose if isinstance(proposed, RunCheck) else "standing"
        return [answer, denied_check(state, RunCheck(gate.subject, purpose), why)]
    if gate.kind == "result":
        return [answer, e.FinishRefused(reasons=(f"The person reviewed the result. {why}",))]
    if gate.kind == "verdict" and gate.node:
        passed = gate.node in state.plan.nodes and state.plan.status(gate.node) == "verified"
        overruled = e.VerdictOverruled(node=gate.node, accepted=False, reason=reason or "No reason was given.")
        return [answer, overruled] if passed else [answer]
    assert gate.node
    return [answer, e.ContractWithdrawn(node=gate.node, reason=f"The person reviewed the {gate.kind}. {why}")]


def _edited_contract(state: State, gate: Gate, arguments: Json) -> list[e.Event]:
    assert gate.node
    try:
        assign = Assign.model_validate(arguments)
    except ValidationError as error:
        raise BadInput(f"The edited contract cannot be used: {explain(error)}.") from error
    edit = EditNode(node=gate.node, criteria=criteria_of(assign))
    node = apply_edits(state.plan, [edit], by_person=True).nodes[gate.node]
    contract = Contract(node=node.id, revision=node.revision, goal=assign.goal, criteria=node.criteria)
    return [e.PlanEdited(edits=(edit,)), e.ContractAssigned(contract=contract)]

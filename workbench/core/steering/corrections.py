"""The person corrects the plan, a verdict, a fact or the files."""

from dataclasses import dataclass

from workbench.core import commands as c
from workbench.core import events as e
from workbench.core.deciding import checks, linear
from workbench.core.deciding.endings import interrupt_turn, stop_run
from workbench.core.errors import BadInput
from workbench.core.plan import CLOSED, DONE, Criterion, Plan
from workbench.core.plan_edits import AddNode, DropNode, EditNode, PlanEdit, Undo
from workbench.core.planning import apply_edits, find_node
from workbench.core.state import State
from workbench.core.text import one_line

_TITLE = 2000


@dataclass(frozen=True)
class Impact:
    """What an edit would do, for the person to see before it applies."""

    stale: tuple[str, ...]  # nodes whose verdict would no longer count
    interrupts: str | None  # the node whose contract would be withdrawn
    edits: tuple[PlanEdit, ...]  # with their text checked, and new nodes' ids filled in

    def in_words(self) -> list[str]:
        lines = [f"The verdict on {', '.join(self.stale)} no longer counts."] if self.stale else []
        return lines + (
            [f"The contract in progress, for {self.interrupts}, is interrupted."] if self.interrupts else []
        )


def impact(state: State, command: c.EditPlan) -> Impact:
    """Raises BadInput for an edit that does not fit."""
    linear.refuse(state, "plan to edit")
    if not command.edits or (len(command.edits) > 1 and Undo() in command.edits):
        raise BadInput("Give at least one edit, and an undo by itself.")
    old, new, edits = state.plan, state.plan, []
    for edit in command.edits:
        touched = old.nodes.get(getattr(edit, "node", ""))
        if command.base_revision is not None and touched and touched.edited > command.base_revision:
            raise BadInput(f"{touched.id} was changed while you were editing it. Look at it again.")
        edits.append(_checked(edit, new))
        new = apply_edits(new, edits[-1:], by_person=True)
    done = (key for key, node in old.nodes.items() if old.status(key) in DONE and not old.is_heading(node))
    stale = tuple(key for key in done if key not in new.nodes or new.status(key) not in DONE)
    return Impact(stale, _interrupted(state, new), tuple(edits))


def edit_plan(state: State, command: c.EditPlan) -> list[e.Event]:
    found = impact(state, command)
    withdrawal = withdraw(state, "The person changed its node.") if found.interrupts else []
    new = apply_edits(state.plan, found.edits, by_person=True)
    moot = [gate for gate in state.deferred if gate.node not in new.nodes or new.status(gate.node) != "blocked"]
    lifted = [e.GateAnswered(gate=gate.id, subject=gate.subject, answer="lifted") for gate in moot]
    # The edit goes first, so that an undo finds the nodes as it left them.
    return [e.PlanEdited(edits=found.edits), *withdrawal, *lifted]


def withdraw(state: State, why: str) -> list[e.Event]:
    """Ends the contract or the closing audit in progress, with any gate of its."""
    gate = state.gate
    lifted = [e.GateAnswered(gate=gate.id, subject=gate.subject, answer="lifted")] if gate else []
    if state.closing:
        return [*lifted, *interrupt_turn(state, why), e.FinishRefused(reasons=(why,))]
    if state.work and state.stage in ("execute", "audit"):
        return [*lifted, *interrupt_turn(state, why), e.ContractWithdrawn(node=state.work.contract.node, reason=why)]
    return []


def constrain(state: State, command: c.Constrain) -> list[e.Event]:
    text = c.message(command.text, "constraint")
    if text in state.config.constraints:
        return []
    # The closing audit lists the constraints, so one that began without this cannot stand.
    return [e.ConstraintAdded(text=text), *(withdraw(state, "The person added a constraint.") if state.closing else [])]


def overrule(state: State, command: c.Overrule) -> list[e.Event]:
    linear.refuse(state, "audit to overrule")
    reason = c.message(command.reason, "reason")
    if command.node is None:
        if not state.closing_failed:
            raise BadInput("No closing audit has failed since the last contract.")
        ending = stop_run(state, f"Accepted by you, not verified. Your reason: {reason}")
        return [e.VerdictOverruled(node=None, accepted=True, reason=reason), *ending]
    node = find_node(state.plan, command.node)
    if node.verdict_seq is None or node.status == "dropped":
        raise BadInput(f"{node.id} has no verdict to overrule.")
    accept = node.status not in DONE if command.accept is None else command.accept
    if accept and node.status in DONE:
        raise BadInput(f"{node.id} is already {node.status}.")
    if node.status == "blocked":
        raise BadInput(f"{node.id} waits for a gate. Answer that first.")
    withdrawal = withdraw(state, "The person overruled its last verdict.") if node.status == "active" else []
    return [*withdrawal, e.VerdictOverruled(node=node.id, accepted=accept, reason=reason)]


def retract(state: State, command: c.Retract) -> list[e.Event]:
    for fact in checks.live_facts(state):
        if fact.id == command.fact.strip().lower():
            return [
                e.FactRetracted(fact=fact.id, text=fact.text, reason=command.reason.strip() or "No reason was given.")
            ]
    raise BadInput(f"The run has no fact {command.fact!r}.")


def roll_back(state: State, command: c.RollBackRound) -> list[e.Event]:
    number = state.last_failed_round if command.number is None else command.number
    if number is None:
        raise BadInput("No round has failed its audit. Name the round to roll back.")
    if not 1 <= number <= state.round:
        raise BadInput(f"The run has no round {number}. It is in round {state.round}.")
    if state.status == "verified":
        raise BadInput("The run ended verified on these files, so they are not rolled back. A follow-up continues it.")
    if state.rollback:
        raise BadInput(f"Round {state.rollback.number} is still to be rolled back.")
    why = f"The person rolled round {number} back."
    return [*(withdraw(state, why) or interrupt_turn(state, why)), e.RollbackRequested(number=number, git=command.git)]


def _interrupted(state: State, new: Plan) -> str | None:
    if not state.work or state.stage not in ("execute", "audit"):
        return None
    key = state.work.contract.node
    still_wanted = key in new.nodes and new.status(key) not in CLOSED and not new.waits_for(key)
    return None if still_wanted and new.nodes[key].criteria == state.work.contract.criteria else key


def _checked(edit: PlanEdit, plan: Plan) -> PlanEdit:
    if isinstance(edit, DropNode):
        return edit.model_copy(update={"reason": edit.reason.strip() or "The person skipped it."})
    if not isinstance(edit, AddNode | EditNode):
        return edit
    update: dict[str, object] = {"node": plan.next_id} if isinstance(edit, AddNode) else {}
    if edit.title is not None:
        if len(edit.title) > _TITLE:
            raise BadInput(f"A node's title can have {_TITLE:,} characters at most. Put the rest into criteria.")
        update["title"] = one_line(c.message(edit.title, "title"), _TITLE)
    if edit.criteria is not None:
        criteria = (
            Criterion(text=c.message(k.text, "criterion"), check=(k.check or "").strip() or None) for k in edit.criteria
        )
        update["criteria"] = tuple(dict.fromkeys(criteria))
    return edit.model_copy(update=update)

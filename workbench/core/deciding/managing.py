"""The manager's calls, turned into events. A call that does not fit raises BadInput, which the manager sees."""

from workbench.core.calling import role_tools as tools
from workbench.core.deciding import checks, waking
from workbench.core.deciding.answer import compose
from workbench.core.errors import BadInput
from workbench.core.events import (
    CheckRetired,
    ContractAssigned,
    Event,
    FinishProposed,
    PlanEdited,
    QuestionAsked,
    RunEnded,
)
from workbench.core.frozen import Frozen
from workbench.core.listing import recall
from workbench.core.plan import CLOSED, Criterion, Node, Plan
from workbench.core.plan_edits import AddNode, DropNode, EditNode, PlanEdit, ReopenNode
from workbench.core.planning import apply_edits, find_node
from workbench.core.state import State
from workbench.core.text import one_line
from workbench.core.verdicts import Contract

_TITLE = 140
_MOST_CRITERIA = 20


def answer(state: State, call: Frozen) -> tuple[str, list[Event]]:
    match call:
        case tools.Assign():
            return _assign(state, call)
        case tools.UpdatePlan():
            return _update(state, call)
        case tools.Recall():
            return recall(state, call.query), []
        case tools.GoToSleep():
            return waking.plan_sleep(state, call)
        case tools.Finish():
            return "The checks and the closing audit follow.", [FinishProposed(summary=call.summary)]
        case tools.AskUser():
            return "Asked.", [QuestionAsked(question=call.question, choices=tuple(call.choices))]
        case tools.GiveUp():
            headline = f"Not verified: the manager gave up. Its reason: {call.reason}"
            return "The run ends.", [RunEnded(status="failed", answer=compose(state, headline))]
    raise AssertionError(call)


def criteria_of(call: tools.Assign) -> tuple[Criterion, ...]:
    criteria = tuple(dict.fromkeys(Criterion(text=given.text, check=given.check) for given in call.criteria))
    if not 1 <= len(criteria) <= _MOST_CRITERIA:
        example = '[{"text": "The tests pass", "check": "pytest -q"}]'
        raise BadInput(f"A contract needs 1 to {_MOST_CRITERIA} criteria, such as {example}.")
    return criteria


def _assign(state: State, call: tools.Assign) -> tuple[str, list[Event]]:
    plan, criteria, retired = state.plan, criteria_of(call), list[Event]()
    edit: AddNode | EditNode
    if call.node is None or call.node == plan.next_id:
        edit = AddNode(node=plan.next_id, title=one_line(call.goal, _TITLE), criteria=criteria)
    else:
        node = _assignable(plan, call.node)
        criteria = _with_persons(node, criteria)
        edit = EditNode(node=node.id, criteria=None if "criteria" in node.pins and node.criteria else criteria)
        retired = _replaced_checks(state, node, criteria)
    plan = apply_edits(plan, [edit])
    _respect_order(plan, edit.node)
    contract = Contract(node=edit.node, revision=plan.nodes[edit.node].revision, goal=call.goal, criteria=criteria)
    return f"Assigned as {edit.node}.", [ContractAssigned(contract=contract, edit=edit), *retired]


def _respect_order(plan: Plan, node_id: str) -> None:
    first = plan.first
    if not first or plan.status(first) in (*CLOSED, "blocked") or plan.waits_for(first):
        return
    if all(above.id != first for above in plan.lineage(node_id)):
        raise BadInput(f'The person wants {first} next: {plan.nodes[first].title}. Assign it, with "node": "{first}".')


def _with_persons(node: Node, criteria: tuple[Criterion, ...]) -> tuple[Criterion, ...]:
    """The person's criteria stand as written. If they gave only a title, that is judged too."""
    if "criteria" in node.pins and node.criteria:
        return node.criteria
    asked = Criterion(text=f"What the person asked for is done: {node.title}")
    return tuple(dict.fromkeys((*criteria, asked))) if "added" in node.pins else criteria


def _assignable(plan: Plan, node_id: str) -> Node:
    try:
        node = find_node(plan, node_id)
    except BadInput as problem:
        raise BadInput(f"{problem} Leave `node` out to create one.") from problem
    if plan.status(node.id) == "dropped":
        raise BadInput(f"{node.id} is dropped. Reopen it with `update_plan` first.")
    if node.status in ("blocked", "accepted"):
        raise BadInput(f"{node.id} is {node.status}, and only the person can change that. Assign other work.")
    if waiting := plan.waits_for(node.id):
        raise BadInput(f"{node.id} comes after {', '.join(waiting)}, which must be verified or dropped first.")
    return node


def _replaced_checks(state: State, node: Node, criteria: tuple[Criterion, ...]) -> list[Event]:
    """Assigning a node again must not be a silent way to lose a check that fails."""
    elsewhere = {c.check for other in state.plan.nodes.values() if other.id != node.id for c in other.criteria}
    kept = {*(criterion.check for criterion in criteria), *checks.standing(state), *state.config.checks, *elsewhere}
    gone = dict.fromkeys(c.check for c in node.criteria if c.check and c.check not in kept)
    reason = f"It had not passed, and the manager replaced it on assigning {node.id} again in round {state.round}."
    return [CheckRetired(check=check, reason=reason) for check in gone]


def _update(state: State, call: tools.UpdatePlan) -> tuple[str, list[Event]]:
    plan, edits, added = state.plan, list[PlanEdit](), dict[str, str]()
    for new in call.add:
        parent = added.get(new.parent, new.parent) if new.parent else None
        after = tuple(added.get(other, other) for other in new.after)
        edits.append(AddNode(node=plan.next_id, title=one_line(new.title, _TITLE), parent=parent, after=after))
        added[new.title] = plan.next_id
        plan = apply_edits(plan, edits[-1:])
    others: list[PlanEdit] = [
        *(EditNode(node=item.node, title=one_line(item.title, _TITLE)) for item in call.rename),
        *(DropNode(node=item.node, reason=item.reason) for item in call.drop),
        *(ReopenNode(node=node) for node in call.reopen),
    ]
    apply_edits(plan, others)
    events: list[Event] = [_retire(state, item) for item in call.retire]
    if edits or others:
        events.append(PlanEdited(edits=(*edits, *others)))
    if not events:
        raise BadInput(
            'Nothing to change. Give `add`, `rename`, `drop`, `reopen` or `retire`: {"add": [{"title": "…"}]}.'
        )
    ids = "".join(f"\n{edit.node}: {edit.title}" for edit in edits if isinstance(edit, AddNode))
    return f"The plan is updated.{ids}", events


def _retire(state: State, item: tools.Retiring) -> CheckRetired:
    pinned = (c.check for node in state.plan.nodes.values() if "criteria" in node.pins for c in node.criteria)
    if item.check in (*state.config.checks, *pinned):
        raise BadInput(f"`{item.check}` is the person's check. Only they can withdraw it.")
    if item.check not in checks.required(state):
        raise BadInput(f"No node or fact has the check `{item.check}`. Give its exact command.")
    return CheckRetired(check=item.check, reason=item.reason)

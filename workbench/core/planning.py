"""Applies edits to the plan. The person's edits pin what they set, and can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from workbench.core.errors import BadInput
from workbench.core.plan import CLOSED, DONE, Node, Pin, Plan, UndoStep
from workbench.core.plan_edits import (
    AddNode,
    DeleteNode,
    DoNext,
    DropNode,
    EditNode,
    MoveNode,
    PlanEdit,
    ReopenNode,
    Undo,
)

DEEPEST = 12
_UNDO_STEPS = 30
_FIELDS: tuple[Pin, ...] = ("title", "criteria", "after")


def apply_edits(plan: Plan, edits: Sequence[PlanEdit], *, by_person: bool = False) -> Plan:
    """Raises BadInput for an edit that does not fit this plan. The person's edits are undone together."""
    edited = plan
    for edit in edits:
        edited = _apply(replace(edited, revision=edited.revision + 1), edit, by_person)
    if not by_person or any(isinstance(edit, Undo) for edit in edits):
        return edited
    changed = [key for key in {**plan.nodes, **edited.nodes} if plan.nodes.get(key) != edited.nodes.get(key)]
    before, after = ({key: version.nodes.get(key) for key in changed} for version in (plan, edited))
    return replace(edited, undo=(*edited.undo, UndoStep(before, after, tuple(plan.nodes), plan.first))[-_UNDO_STEPS:])


def find_node(plan: Plan, node_id: str) -> Node:
    if node_id not in plan.nodes:
        known = f"Its latest nodes are {', '.join(list(plan.nodes)[-12:])}." if plan.nodes else "It is empty."
        raise BadInput(f"The plan has no node {node_id!r}. {known}")
    return plan.nodes[node_id]


def _apply(plan: Plan, edit: PlanEdit, by_person: bool) -> Plan:
    def put(plan: Plan, node: Node, *pins: Pin) -> Plan:
        if by_person:
            node = replace(node, pins=tuple(dict.fromkeys((*node.pins, *pins))), person_edited=plan.revision)
        return plan.put(replace(node, edited=plan.revision))

    if isinstance(edit, Undo):
        return _undo(plan)
    if isinstance(edit, AddNode):
        parent = find_node(plan, edit.parent).id if edit.parent else None
        node = Node(plan.next_id, edit.title, parent, edit.criteria, edit.after)
        pins: list[Pin] = ["added", "title", "criteria"] if edit.criteria else ["added", "title"]
        return _sound(replace(put(plan, node, *pins), created=plan.created + 1), node.id)
    node = find_node(plan, edit.node)
    if not by_person:
        _respect_pins(plan, node, edit)
    match edit:
        case EditNode():
            edited = _edited(node, edit, by_person)
            return _sound(
                put(plan, edited, *(pin for pin in _FIELDS if getattr(edited, pin) != getattr(node, pin))), node.id
            )
        case MoveNode():
            edit = edit.model_copy(update={"parent": edit.parent or None})
            return _sound(put(_moved(plan, node, edit), replace(node, parent=edit.parent), "place"), node.id)
        case DropNode():
            return put(plan, replace(node, status="dropped", drop_reason=edit.reason), "status")
        case ReopenNode():
            if node.parent and plan.status(node.parent) == "dropped":
                raise BadInput(f"{node.id} lies below a dropped node. Reopen that first.")
            # A heading that is merely done is open again only if what lies below it is.
            whole = plan.is_heading(node) and node.status != "dropped"
            for each in [n for n in plan.subtree(node.id) if n.status in DONE] if whole else [node]:
                status = each.status if each.status == "active" else "open"
                plan = put(plan, replace(each, status=status, drop_reason="", acceptance="", failures=0), "status")
            return plan
        case DeleteNode():
            return _deleted(plan, node)
        case DoNext():
            if plan.status(node.id) in CLOSED:
                raise BadInput(f"{node.id} is {plan.status(node.id)}. Reopen it first.")
            if waiting := plan.waits_for(node.id):
                raise BadInput(f"{node.id} comes after {', '.join(waiting)}. Change that first.")
            return replace(put(plan, node, "status"), first=node.id)
        case _:
            assert_never(edit)


def _respect_pins(plan: Plan, node: Node, edit: PlanEdit) -> None:
    if isinstance(edit, EditNode):
        pinned = [pin for pin in _FIELDS if pin in node.pins and getattr(node, pin)]
        crossed = any(getattr(edit, pin) not in (None, getattr(node, pin)) for pin in pinned)
    elif isinstance(edit, ReopenNode):
        below = plan.subtree(node.id)
        crossed = any(n.status in ("accepted", "blocked") for n in below) or (
            node.status == "dropped" and "status" in node.pins
        )
    else:
        crossed = any(each.pins or each.status in ("accepted", "blocked") for each in plan.subtree(node.id))
    if crossed:
        raise BadInput(f"The person set that for {node.id}, and only they can change it. Do it, or `ask_user`.")


def _edited(node: Node, edit: EditNode, by_person: bool) -> Node:
    node = replace(node, title=edit.title or node.title, after=node.after if edit.after is None else edit.after)
    if edit.criteria is None or edit.criteria == node.criteria:
        return node
    gone = (*node.withdrawn, *node.criteria) if by_person else node.withdrawn
    return replace(
        node,
        criteria=edit.criteria,
        revision=node.revision + 1,
        status="stale" if node.status in DONE else node.status,
        withdrawn=tuple(criterion for criterion in dict.fromkeys(gone) if criterion not in edit.criteria),
    )


def _moved(plan: Plan, node: Node, edit: MoveNode) -> Plan:
    if edit.parent and node.id in (above.id for above in plan.lineage(find_node(plan, edit.parent).id)):
        raise BadInput(f"{node.id} cannot be moved into itself.")
    if edit.before and (find_node(plan, edit.before).parent != edit.parent or edit.before == node.id):
        raise BadInput(f"{edit.before} is not another child of {edit.parent or 'the top level'}.")
    order = [key for key in plan.nodes if key != node.id]
    order.insert(order.index(edit.before) if edit.before else len(order), node.id)
    return replace(plan, nodes={key: plan.nodes[key] for key in order})


def _deleted(plan: Plan, node: Node) -> Plan:
    gone = {each.id for each in plan.subtree(node.id)}
    kept = {
        key: replace(other, after=tuple(earlier for earlier in other.after if earlier not in gone))
        for key, other in plan.nodes.items()
        if key not in gone
    }
    return replace(plan, nodes=kept, first=None if plan.first in gone else plan.first)


def _undo(plan: Plan) -> Plan:
    if not plan.undo:
        raise BadInput("There is no edit of yours to undo.")
    step, nodes = plan.undo[-1], dict(plan.nodes)
    for key, earlier in step.before.items():
        if node := _undone(key, earlier, step.after[key], nodes.get(key)):
            nodes[key] = replace(node, edited=plan.revision, person_edited=plan.revision)
        else:
            del nodes[key]
    for node in nodes.values():
        if missing := [key for key in (node.parent, *node.after) if key and key not in nodes]:
            raise BadInput(f"{node.id} depends on {missing[0]} now, so that edit cannot be undone.")
    ordered = {key: nodes[key] for key in (*step.order, *nodes) if key in nodes}
    first = step.first if plan.first in step.after or step.first in step.after else plan.first
    plan = replace(plan, nodes=ordered, first=first, undo=plan.undo[:-1])
    for key in step.before.keys() & nodes.keys():
        _sound(plan, key)
    return plan


def _undone(key: str, earlier: Node | None, left: Node | None, now: Node | None) -> Node | None:
    """Only what the edit changed goes back, and only if nothing has changed that since."""

    def idle(node: Node) -> Node:
        # The contract or the gate behind such a status ended with the edit.
        status = "open" if node.status in ("active", "blocked") else node.status
        return replace(node, status=status, edited=0, person_edited=0)

    if earlier and not left:
        return idle(earlier)
    if left and now and not earlier and not now.attempts:
        return None
    if left and now and earlier:
        was, became, present = (vars(idle(node)) for node in (earlier, left, now))
        changed = [name for name in was if was[name] != became[name]]
        judged_since = now.verdict_seq != left.verdict_seq and "criteria" in changed
        if not judged_since and all(present[name] == became[name] for name in changed):
            return replace(now, **{name: was[name] for name in changed})
    raise BadInput(f"The run has worked on {key} since that edit, so it cannot be undone. Edit it instead.")


def _sound(plan: Plan, node_id: str) -> Plan:
    """A node waits for what it and its parents come after, and a parent waits for its children."""
    for node in plan.subtree(node_id):
        if len(plan.lineage(node.id)) > DEEPEST:
            raise BadInput(f"The plan cannot be more than {DEEPEST} levels deep.")
        seen: set[str] = set()
        waiting = _needs(plan, node)
        while waiting:
            other = find_node(plan, waiting.pop())
            if other.id == node.id:
                raise BadInput(f"Node {node.id} would wait for itself.")
            if other.id not in seen:
                seen.add(other.id)
                waiting += _needs(plan, other)
    return plan


def _needs(plan: Plan, node: Node) -> list[str]:
    earlier = [other for above in plan.lineage(node.id) for other in above.after]
    return earlier + [child.id for child in plan.children(node.id)]

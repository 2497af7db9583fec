"""Operations on the plan, by stable node id."""

from dataclasses import replace
from typing import Annotated, Literal, assert_never

from pydantic import Field

from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.plan import DONE, Criterion, Node, Plan

DEEPEST = 12


class AddNode(Frozen):
    op: Literal["add"] = "add"
    node: str
    title: str
    parent: str | None = None
    criteria: tuple[Criterion, ...] = ()
    after: tuple[str, ...] = ()


class EditNode(Frozen):
    op: Literal["edit"] = "edit"
    node: str
    title: str | None = None
    criteria: tuple[Criterion, ...] | None = None
    after: tuple[str, ...] | None = None


class DropNode(Frozen):
    op: Literal["drop"] = "drop"
    node: str
    reason: str


class ReopenNode(Frozen):
    op: Literal["reopen"] = "reopen"
    node: str


PlanEdit = Annotated[AddNode | EditNode | DropNode | ReopenNode, Field(discriminator="op")]


def apply_edit(plan: Plan, edit: PlanEdit) -> Plan:
    """Raises BadInput for an edit that does not fit this plan."""
    plan = replace(plan, revision=plan.revision + 1)
    if isinstance(edit, AddNode):
        return _add(plan, edit)
    node = find_node(plan, edit.node)
    match edit:
        case EditNode():
            return _edit(plan, node, edit)
        case DropNode():
            return plan.put(replace(node, status="dropped", drop_reason=edit.reason))
        case ReopenNode():
            return plan.put(replace(node, status="open", drop_reason=""))
        case _:
            assert_never(edit)


def find_node(plan: Plan, node_id: str) -> Node:
    if node_id not in plan.nodes:
        known = f"Its latest nodes are {', '.join(list(plan.nodes)[-12:])}." if plan.nodes else "It is empty."
        raise BadInput(f"The plan has no node {node_id!r}. {known}")
    return plan.nodes[node_id]


def _add(plan: Plan, edit: AddNode) -> Plan:
    if edit.parent and len(plan.lineage(find_node(plan, edit.parent).id)) >= DEEPEST:
        raise BadInput(f"The plan cannot be more than {DEEPEST} levels deep.")
    node = Node(edit.node, edit.title, edit.parent, edit.criteria, edit.after)
    return _without_cycle(replace(plan.put(node), created=plan.created + 1), node)


def _edit(plan: Plan, node: Node, edit: EditNode) -> Plan:
    node = replace(node, title=edit.title or node.title, after=node.after if edit.after is None else edit.after)
    if edit.criteria is not None and edit.criteria != node.criteria:
        status = "stale" if node.status in DONE else node.status
        node = replace(node, criteria=edit.criteria, revision=node.revision + 1, status=status)
    return _without_cycle(plan.put(node), node)


def _without_cycle(plan: Plan, node: Node) -> Plan:
    """A node waits for what it and its parents come after, and a parent waits for its children."""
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

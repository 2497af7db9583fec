"""Where a key or a drop puts a node. None: it cannot go there, or is there already."""

from collections.abc import Callable
from typing import Literal

from workbench.core.plan import Plan
from workbench.core.plan_edits import MoveNode

Side = Literal["above", "into", "below"]


def placed(plan: Plan, node_id: str, side: Side, target: str | None) -> MoveNode | None:
    """With no target, it goes to the end of the top level."""
    if node_id not in plan.nodes or (target and target not in plan.nodes):
        return None
    if target and any(above.id == node_id for above in plan.lineage(target)):
        return None
    parent, before = target, None
    if target and side != "into":
        parent = plan.nodes[target].parent
        before = target if side == "above" else _neighbour(plan, target, 1)
    stays = parent == plan.nodes[node_id].parent and before in (node_id, _neighbour(plan, node_id, 1))
    return None if stays else MoveNode(node=node_id, parent=parent, before=before)


def _neighbour(plan: Plan, node_id: str, step: int) -> str | None:
    siblings = [node.id for node in plan.children(plan.nodes[node_id].parent)]
    place = siblings.index(node_id) + step
    return siblings[place] if 0 <= place < len(siblings) else None


def _by_neighbour(step: int, side: Side) -> Callable[[Plan, str], MoveNode | None]:
    def move(plan: Plan, node_id: str) -> MoveNode | None:
        target = _neighbour(plan, node_id, step)
        return placed(plan, node_id, side, target) if target else None

    return move


def _out(plan: Plan, node_id: str) -> MoveNode | None:
    parent = plan.nodes[node_id].parent
    return placed(plan, node_id, "below", parent) if parent else None


# By the name of their action.
MOVES: dict[str, Callable[[Plan, str], MoveNode | None]] = {
    "node_up": _by_neighbour(-1, "above"),
    "node_down": _by_neighbour(1, "below"),
    "node_in": _by_neighbour(-1, "into"),
    "node_out": _out,
}

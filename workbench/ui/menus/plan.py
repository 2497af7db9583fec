"""The Plan menu. What is in `IN_TREE` also makes the tree's context menu, and its keys work in the tree alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from workbench.ui.menus.entry import Entry, Menu, of_run

if TYPE_CHECKING:
    from workbench.core.plan import Node, Plan
    from workbench.ui.hub import Hub
    from workbench.ui.session import RunSession


def _chosen(session: RunSession) -> Node | None:
    from workbench.ui.plan.choice import chosen_node

    return chosen_node(session)


def _editable(session: RunSession) -> bool:
    from workbench.ui.plan.choice import editable

    return editable(session)


def _closed(plan: Plan, node: str) -> bool:
    from workbench.core.plan import CLOSED

    return plan.status(node) in CLOSED


def of_node(test: Callable[[Plan, str], object] = lambda *_: True) -> Callable[[Hub], bool]:
    """For an action on the chosen node of a run that can still be changed."""

    def applies(session: RunSession) -> object:
        node = _chosen(session)
        return node and _editable(session) and test(session.state.plan, node.id)

    return of_run(applies)


def _move(name: str, label: str, keys: str) -> Entry:
    def possible(plan: Plan, node: str) -> object:
        from workbench.ui.plan.moves import MOVES

        return MOVES[name](plan, node)

    return Entry(name, label, keys, enabled=of_node(possible))


_EDITABLE = of_run(_editable)
_CAN_BE_NEXT = of_node(lambda plan, node: not _closed(plan, node) and plan.first != node)
_CAN_SKIP = of_node(lambda plan, node: plan.status(node) != "dropped")
_CAN_REOPEN = of_node(_closed)
_CAN_UNDO = of_run(lambda session: _editable(session) and session.state.plan.undo)

IN_TREE: Menu = (
    (
        Entry("node_add", "Add a node…", "A", enabled=_EDITABLE),
        Entry("node_add_under", "Add a node under this one…", "Shift+A", enabled=_CAN_SKIP),
    ),
    (
        Entry("node_rename", "Rename…", "F2", enabled=of_node()),
        Entry("node_criteria", "Edit criteria and checks…", "E", enabled=of_node()),
        Entry("node_after", "Set dependencies…", "D", enabled=of_node()),
    ),
    (
        Entry("node_next", "Do this next", "N", enabled=_CAN_BE_NEXT),
        Entry("node_skip", "Skip…", "S", enabled=_CAN_SKIP),
        Entry("node_reopen", "Reopen", "R", enabled=_CAN_REOPEN),
        Entry("node_delete", "Delete", "Del", enabled=of_node()),
    ),
    (
        _move("node_up", "Move up", "Alt+Up"),
        _move("node_down", "Move down", "Alt+Down"),
        _move("node_in", "Nest under the node above", "Alt+Right"),
        _move("node_out", "Move out a level", "Alt+Left"),
    ),
    (Entry("node_break", "Toggle a breakpoint on this node", "B", enabled=of_run(_chosen)),),
    (Entry("plan_undo", "Undo my last edit", "Ctrl+Z", enabled=_CAN_UNDO),),
)

MENU: Menu = (
    *IN_TREE,
    (Entry("constrain", "Add a constraint…", enabled=_EDITABLE),),
)

"""The rows of the tree, worked out when the view asks, so that a plan of thousands costs as much as a screenful."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem

from workbench.client.describe import seen_words
from workbench.core.plan import Node
from workbench.core.state import State
from workbench.core.text import count, one_line
from workbench.ui.looks import node_look
from workbench.ui.plan.tags import TAGS, Tags
from workbench.ui.plan.tree import NODE_ID
from workbench.ui.widgets.rows import ROW, Row
from workbench.ui.widgets.text import tip


class Rows:
    def __init__(self) -> None:
        self._state: State | None = None
        self._made_of: object = None
        self._known: dict[str, dict[int, object]] = {}

    def show_state(self, state: State) -> bool:
        """Whether any row may have changed."""
        claimed = state.work and state.work.report and state.work.contract.node
        plan = state.plan
        made_of = (list(plan.nodes.values()), plan.first, state.config.breakpoints, state.manager_saw, claimed)
        self._state = state
        if changed := made_of != self._made_of:
            self._made_of, self._known = made_of, {}
        return changed

    def data(self, node_id: str, role: int) -> object:
        if not self._state or not (node := self._state.plan.nodes.get(node_id)):
            return None
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"{node.title}\n{seen_words(self._state, node).capitalize()}".strip())
        if node_id not in self._known:
            self._known[node_id] = _roles(self._state, node)
        return self._known[node_id].get(role)


class NodeItem(QTreeWidgetItem):
    def __init__(self, node_id: str, rows: Rows) -> None:
        super().__init__()
        self._id, self._rows = node_id, rows

    def data(self, column: int, role: int) -> Any:
        return self._id if role == NODE_ID else self._rows.data(self._id, role)


def _roles(state: State, node: Node) -> dict[int, object]:
    details = [node.id, count(node.attempts, "attempt")] if node.attempts > 1 else [node.id]
    shown, tags = Row(one_line(node.title, 200), node_look(state, node.id), " · ".join(details)), Tags.of(state, node)
    return {
        ROW: shown,
        TAGS: tags,
        Qt.ItemDataRole.DisplayRole: shown.title,
        Qt.ItemDataRole.AccessibleTextRole: ", ".join([shown.spoken, *tags.texts]),
    }

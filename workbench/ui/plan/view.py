"""The plan, with the state of each node."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from workbench.core.plan import Node
from workbench.core.state import State
from workbench.core.text import count, one_line
from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.icons import icon
from workbench.ui.looks import node_look
from workbench.ui.panel import Panel
from workbench.ui.session import RunSession
from workbench.ui.theme import theme
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.rows import ROW, Index, Row, dress
from workbench.ui.widgets.text import SMALL, Label, Prose, caption, tip

_NODE_ID = ROW + 1


class _Tree(QTreeWidget):
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scheduleDelayedItemsLayout()  # titles wrap

    def drawBranches(self, painter: QPainter, rect: QRect, index: Index) -> None:
        if self.model().hasChildren(index):
            arrow = icon("chevron-down" if self.isExpanded(index) else "chevron-right", theme().muted)
            arrow.paint(painter, QRect(rect.right() - 8, rect.top() + 9, 12, 12))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        else:
            super().keyPressEvent(event)


class PlanPanel(Panel):
    node_chosen = Signal(object)  # its id, or None

    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__("Plan")
        self._hub = hub
        self.items: dict[str, QTreeWidgetItem] = {}
        self._shape: list[tuple[str, str | None]] = []
        self.tree = _Tree()
        dress(self.tree, "Plan tree", title_lines=3)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(16)
        self.tree.itemSelectionChanged.connect(lambda: self.node_chosen.emit(self.chosen))
        self.progress, self._bar = Label("", "quiet", SMALL), Bar(4)
        self._none = boxed(column(Prose("No plan yet. The manager makes it.", "quiet"), margins=(14, 0, 14, 0)))
        header = column(row(caption("Plan"), None, self.progress), self._bar, gap=7, margins=(14, 11, 14, 8))
        self.setLayout(column(header, self._none, self.tree, gap=0, grow=self.tree))

    @property
    def chosen(self) -> str | None:
        return next((str(item.data(0, _NODE_ID)) for item in self.tree.selectedItems()), None)

    def clear(self) -> None:
        self.tree.clearSelection()
        self.tree.clear()
        self.items, self._shape = {}, []

    def present(self, session: RunSession) -> None:
        state = session.state
        nodes = [node for node, _ in state.plan.walk()]
        if (shape := [(node.id, node.parent) for node in nodes]) != self._shape:
            self._rebuild(state, nodes)
            self._shape = shape
        for node in nodes:
            _fill(self.items[node.id], state, node)
        verified, total = state.plan.progress()
        self.progress.setText(f"{verified} of {total} verified" if total else "")
        self._bar.fill([(verified / total, "good")] if total else [])
        self._none.setVisible(not nodes)

    def _rebuild(self, state: State, nodes: list[Node]) -> None:
        chosen, scrolled = self.chosen, self.tree.verticalScrollBar().value()
        folded = {name for name, item in self.items.items() if item.childCount() and not item.isExpanded()}
        self.tree.blockSignals(True)
        self.tree.clear()
        self.items = {}
        for node in nodes:
            item = QTreeWidgetItem(self.items[node.parent] if node.parent else self.tree.invisibleRootItem())
            item.setData(0, _NODE_ID, node.id)
            item.setExpanded(node.id not in folded)
            _fill(item, state, node)
            self.items[node.id] = item
        self.tree.setRootIsDecorated(any(node.parent for node in nodes))
        if chosen in self.items:
            self.tree.setAutoScroll(False)  # or it would unfold the node's parents, too
            self.tree.setCurrentItem(self.items[chosen])
            self.tree.setAutoScroll(True)
        self.tree.blockSignals(False)
        self.tree.doItemsLayout()
        self.tree.verticalScrollBar().setValue(scrolled)
        if chosen != self.chosen:
            self.node_chosen.emit(self.chosen)


def _fill(item: QTreeWidgetItem, state: State, node: Node) -> None:
    details = [node.id]
    if node.attempts > 1:
        details.append(count(node.attempts, "attempt"))
    if state.plan.status(node.id) == "open" and (waits := state.plan.waits_for(node.id)):
        details.append(f"after {', '.join(waits)}")
    shown = Row(one_line(node.title, 200), node_look(state, node.id), " · ".join(details))
    if item.data(0, ROW) != shown:
        item.setData(0, ROW, shown)
        item.setText(0, shown.title)
        item.setData(0, Qt.ItemDataRole.AccessibleTextRole, shown.spoken)
        item.setToolTip(0, tip(node.title))

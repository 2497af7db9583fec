"""The plan, with the state of each node."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QTreeWidgetItem

from workbench.client.describe import seen_words
from workbench.core.plan import Node
from workbench.core.state import State
from workbench.core.text import count, one_line
from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.looks import node_look
from workbench.ui.menus.plan import IN_TREE
from workbench.ui.panel import Panel
from workbench.ui.plan.choice import choose_node, editable
from workbench.ui.plan.editing import Editing
from workbench.ui.plan.receipt import Receipt
from workbench.ui.plan.tags import TAGS, Tags
from workbench.ui.plan.tree import NODE_ID, PlanTree
from workbench.ui.session import RunSession
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.rows import ROW, Row
from workbench.ui.widgets.text import SMALL, Label, Prose, caption, tip


class PlanPanel(Panel):
    node_chosen = Signal(object)  # its id, or None

    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__("Plan")
        self._book = actions
        self._wanted: str | None = None  # a node that the person added, to choose once it shows
        self.items: dict[str, QTreeWidgetItem] = {}
        self._shape: list[tuple[str, str | None]] = []
        self.tree, self.receipt = PlanTree(), Receipt(actions["plan_undo"].trigger)
        self.progress, self._bar = Label("", "quiet", SMALL), Bar(4)
        self.add = Button("", actions["node_add"].trigger, "flat", "plus")
        self.add.setAccessibleName("Add a node")
        self.add.setToolTip("Add a node. Drag a node to move it, and right-click it for more.")
        self._none = boxed(column(Prose("No plan yet. The manager makes it.", "quiet"), margins=(14, 0, 14, 0)))
        title = row(caption("Plan"), None, self.progress, self.add, gap=4)
        header = column(title, self._bar, gap=6, margins=(14, 9, 14, 8))
        self.setLayout(column(header, self._none, self.tree, self.receipt, gap=0, grow=self.tree))

        editing = Editing(hub, self.tree)
        editing.said.connect(self.receipt.say)
        editing.added.connect(self._choose_added)
        actions.bind(editing.handlers())
        self.menu = QMenu(self)
        for group in IN_TREE:
            self.menu.addSeparator()
            for action in (actions[entry.name] for entry in group):
                action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
                action.setShortcutVisibleInContextMenu(True)
                self.menu.addAction(action)
                self.tree.addAction(action)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._show_menu)
        self.tree.itemSelectionChanged.connect(self._announce)
        self.tree.itemDoubleClicked.connect(lambda: actions["node_rename"].trigger())
        self.tree.released.connect(self.refresh)

    @property
    def chosen(self) -> str | None:
        return next((str(item.data(0, NODE_ID)) for item in self.tree.selectedItems()), None)

    def set_session(self, session: RunSession | None) -> None:
        self.tree.let_go()
        self.menu.close()
        self.receipt.set_session(session)
        super().set_session(session)

    def clear(self) -> None:
        self.tree.clearSelection()
        self.tree.clear()
        self.items, self._shape, self._wanted = {}, [], None

    def present(self, session: RunSession) -> None:
        if self.tree.held:  # no row may move under the pointer
            return
        state = session.state
        self.tree.plan, self.tree.movable = state.plan, editable(session)
        self.add.setEnabled(editable(session))
        nodes = [node for node, _ in state.plan.walk()]
        if (shape := [(node.id, node.parent) for node in nodes]) != self._shape:
            self._rebuild(state, nodes)
            self._shape = shape
        for node in nodes:
            _fill(self.items[node.id], state, node)
        verified, total = state.plan.progress()
        self.progress.setText(f"{verified} of {total} verified" if total else "")
        self._bar.fill([(verified / total, "good")] if total else [])
        self._none.setVisible(not nodes and not session.present.state.foreign_record)
        if self._wanted in self.items:
            wanted, self._wanted = self._wanted, None
            self.tree.setCurrentItem(self.items[wanted])

    def _choose_added(self, node_id: str) -> None:
        self._wanted = node_id
        self.refresh()

    def _announce(self) -> None:
        if self.session:
            choose_node(self.session, self.chosen)
        self._book.refresh()
        self.node_chosen.emit(self.chosen)

    def _show_menu(self, place: QPoint) -> None:
        self.menu.popup(self.tree.viewport().mapToGlobal(place))

    def _rebuild(self, state: State, nodes: list[Node]) -> None:
        chosen, scrolled = self.chosen, self.tree.verticalScrollBar().value()
        folded = {name for name, item in self.items.items() if item.childCount() and not item.isExpanded()}
        self.tree.blockSignals(True)
        self.tree.clear()
        self.items = {}
        for node in nodes:
            item = QTreeWidgetItem(self.items[node.parent] if node.parent else self.tree.invisibleRootItem())
            item.setData(0, NODE_ID, node.id)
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
            self._announce()


def _fill(item: QTreeWidgetItem, state: State, node: Node) -> None:
    details = [node.id]
    if node.attempts > 1:
        details.append(count(node.attempts, "attempt"))
    shown, tags = Row(one_line(node.title, 200), node_look(state, node.id), " · ".join(details)), Tags.of(state, node)
    if (item.data(0, ROW), item.data(0, TAGS)) != (shown, tags):
        item.setData(0, ROW, shown)
        item.setData(0, TAGS, tags)
        item.setText(0, shown.title)
        item.setData(0, Qt.ItemDataRole.AccessibleTextRole, ", ".join([shown.spoken, *tags.texts]))
        item.setToolTip(0, tip(f"{node.title}\n{seen_words(state, node).capitalize()}".strip()))
        if tree := item.treeWidget():
            tree.scheduleDelayedItemsLayout()  # its height may have changed

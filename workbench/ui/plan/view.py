"""The plan, with the state of each node."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QMenu, QTreeWidgetItem
from shiboken6 import delete

from workbench.ui.actions import Actions
from workbench.ui.hub import Hub
from workbench.ui.menus.plan import IN_TREE
from workbench.ui.panel import Panel
from workbench.ui.plan.choice import choose_node, editable
from workbench.ui.plan.editing import Editing
from workbench.ui.plan.items import NodeItem, Rows
from workbench.ui.plan.receipt import Receipt
from workbench.ui.plan.tree import NODE_ID, PlanTree
from workbench.ui.session import RunSession
from workbench.ui.widgets.blank import Blank
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.layout import column, row
from workbench.ui.widgets.marks import Bar
from workbench.ui.widgets.text import SMALL, Label, caption


class PlanPanel(Panel):
    node_chosen = Signal(object)  # its id, or None

    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__("Plan")
        self._book = actions
        self._wanted: str | None = None  # a node that the person added, to choose once it shows
        self.items: dict[str, QTreeWidgetItem] = {}
        self._shape: list[tuple[str, str | None]] = []
        self._made: dict[str, QTreeWidgetItem] = {}  # also those not shown now: scrubbing brings them back
        self._rows = Rows()
        self.tree, self.receipt = PlanTree(), Receipt(actions["plan_undo"].trigger)
        self.progress, self._bar = Label("", "quiet", SMALL), Bar(4)
        self.add = Button("", actions["node_add"].trigger, "flat", "plus")
        self.add.setAccessibleName("Add a node")
        self.add.setToolTip("Add a node. Drag a node to move it, and right-click it for more.")
        self._none = Blank("plan", "No plan yet", "The manager makes it. Add a node of your own with +.", snug=True)
        self._none.setMinimumHeight(60)  # it must not hold its dock open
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
        for name in self._made.keys() - self.items.keys():
            delete(self._made[name])  # PySide never frees one that has been in a tree
        self.items, self._made, self._shape, self._wanted, self._rows = {}, {}, [], None, Rows()

    def present(self, session: RunSession) -> None:
        if self.tree.held:  # no row may move under the pointer
            return
        state = session.state
        self.tree.plan, self.tree.movable = state.plan, editable(session)
        self.add.setEnabled(editable(session))
        if self._rows.show_state(state):
            if (shape := [(node.id, node.parent) for node, _ in state.plan.walk()]) != self._shape:
                self._reshape(shape)
            else:
                self.tree.scheduleDelayedItemsLayout()  # heights may have changed
            self.tree.viewport().update()
        verified, total = state.plan.progress()
        self.progress.setText(f"{verified} of {total} verified" if total else "")
        self._bar.fill([(verified / total, "good")] if total else [])
        self._none.setVisible(not self.items and not session.present.state.foreign_record)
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

    def _reshape(self, shape: list[tuple[str, str | None]]) -> None:
        """The rows before the first difference stay."""
        chosen, scrolled, root = self.chosen, self.tree.verticalScrollBar().value(), self.tree.invisibleRootItem()
        same = next((i for i, (old, new) in enumerate(zip(self._shape, shape, strict=False)) if old != new), None)
        same = min(len(self._shape), len(shape)) if same is None else same
        parents, gone = {parent for _, parent in self._shape}, dict(self._shape[same:])
        folded = {name for name in gone if name in parents and not self.items[name].isExpanded()}
        self.tree.blockSignals(True)
        self.tree.setAutoScroll(False)  # or it would unfold the chosen node's parents, too
        if gone and (current := self.tree.currentItem()) and current.data(0, NODE_ID) in gone:
            self.tree.selectionModel().clear()  # or Qt would choose a neighbour
        self.tree.scheduleDelayedItemsLayout()  # rather than one for each row
        for name, parent in reversed(gone.items()):
            item = self.items.pop(name)
            if parent not in gone:
                (self.items[parent] if parent else root).removeChild(item)
        for name in gone.keys() & parents:
            self._made[name].takeChildren()
        self.tree.fit_scrolling(len(shape))  # now, when there are fewest rows to measure
        self.tree.scheduleDelayedItemsLayout()
        added: dict[str | None, list[QTreeWidgetItem]] = {}
        for name, parent in shape[same:]:
            if name not in self._made:
                self._made[name] = NodeItem(name, self._rows)
            self.items[name] = self._made[name]
            added.setdefault(parent, []).append(self.items[name])
        for parent, items in reversed(added.items()):
            (self.items[parent] if parent else root).addChildren(items)
        for parent in filter(None, added):
            if parent in gone or parent not in parents:
                self.items[parent].setExpanded(parent not in folded)
        self._shape = shape
        self.tree.setRootIsDecorated(any(parent for _, parent in shape))
        if chosen in gone and chosen in self.items:
            self.tree.setCurrentItem(self.items[chosen])
        self.tree.setAutoScroll(True)
        self.tree.blockSignals(False)
        self.tree.doItemsLayout()
        self.tree.verticalScrollBar().setValue(scrolled)
        if chosen != self.chosen:
            self._announce()

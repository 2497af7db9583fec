"""The form for a new node, or for a node's title, criteria, checks and dependencies."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QFrame, QVBoxLayout, QWidget

from workbench.core.plan import Criterion, Node
from workbench.core.plan_edits import AddNode, EditNode, PlanEdit
from workbench.core.text import one_line
from workbench.ui.hub import Hub
from workbench.ui.plan.confirm import EditDialog
from workbench.ui.session import RunSession
from workbench.ui.theme import ui_font
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Scroller
from workbench.ui.widgets.fields import Field, line, lines
from workbench.ui.widgets.layout import boxed, column, discard, row
from workbench.ui.widgets.text import SMALL, Label, Prose

_CRITERIA = "The auditor judges each one, and a check must exit 0. With none, the manager writes them."


class CriterionRow(QFrame):
    def __init__(self, criterion: Criterion, remove: Callable[["CriterionRow"], None]) -> None:
        super().__init__()
        self._original = criterion
        self.setProperty("kind", "callout")
        self.text = Field("Criterion", lines("What must be true", 2), label_width=64)
        self.check = Field("Check", lines("A command (optional)", 2, mono=True), label_width=64)
        self.text.write(criterion.text)
        self.check.write(criterion.check or "")
        self._shown = (self.text.text, self.check.text)
        self.remove = Button("Remove", lambda: remove(self), "link")
        fields = column(self.text, self.check, gap=4)
        self.setLayout(row(fields, column(self.remove, None), margins=(10, 8, 6, 8), grow=fields))

    def read(self) -> Criterion | None:
        typed = (self.text.text, self.check.text)
        if not any(typed):
            return None
        if typed == self._shown:  # a text box alters some characters, and that must not make a verdict stale
            return self._original
        return Criterion(text=self.text.text or f"`{self.check.text}` passes", check=self.check.text or None)


class NodeEditor(EditDialog):
    def __init__(self, hub: Hub, owner: QWidget, session: RunSession, node: Node | None, under: str | None) -> None:
        title = f"Edit {node.id}" if node else f"Add a node under {under}" if under else "Add a node"
        super().__init__(hub, owner, session, session.state.plan, title, "Save" if node else "Add")
        self._node, self._under, self.node_id = node, under, node.id if node else ""
        hint = "" if node else "The run cannot finish until it is verified, or you skip it."
        self._title = line("What is to be done", node.title if node else "")
        self.title = Field("Title", self._title, hint=hint, label_width=0)
        self.rows: list[CriterionRow] = []
        self._rows = column(gap=6)
        self.more = Button("Add a criterion", lambda: self._add_row(Criterion(text=""), focus=True), "link")
        self.after: dict[str, QCheckBox] = {}
        after = boxed(self._dependencies(), "clear")
        about = row(Label("Criteria", bold=True), None, self.more)
        criteria = column(about, Prose(_CRITERIA, "quiet", ui_font(SMALL)), self._rows, gap=4)
        self._scroller = Scroller(criteria, after, gap=14, margins=(0, 0, 2, 0))
        for criterion in (node.criteria if node else ()) or (Criterion(text=""),):
            self._add_row(criterion)
        self.arrange(column(Label("Title", bold=True), self.title, gap=4), self._scroller, grow=self._scroller)
        after.setVisible(bool(self.after))
        self.resize(620, 520 if len(self.rows) == 1 else 620)

    def begin_at(self, part: str) -> None:
        """Opens with the keyboard in "title", "criteria" or "after"."""
        self.open()
        if part == "criteria":
            self._go_to(self.rows[0].text)
        elif part == "after" and self.after:
            self._go_to(next(iter(self.after.values())))
        else:
            self.title.setFocus()
            self._title.selectAll()

    def edit(self) -> PlanEdit | None:
        if not (title := self.title.text):
            raise self.title.refuse("Write a title.")
        criteria = tuple(filter(None, (each.read() for each in self.rows)))
        after = tuple(key for key, box in self.after.items() if box.isChecked())
        if not (node := self._node):
            return AddNode(title=title, parent=self._under, criteria=criteria, after=after)
        # Only what the person changed is sent, so only that is pinned against the manager.
        edit = EditNode(
            node=node.id,
            title=None if title == node.title.strip() else title,
            criteria=None if criteria == node.criteria else criteria,
            after=None if set(after) == set(node.after) else after,
        )
        return None if edit == EditNode(node=node.id) else edit

    def _dependencies(self) -> QVBoxLayout:
        plan, node, listed = self.base, self._node, column(Label("Comes after", bold=True), gap=4)
        anchor = node.id if node else self._under
        kin = [*(plan.lineage(anchor) if anchor else ()), *(plan.subtree(node.id) if node else ())]
        for other, depth in plan.walk():
            if other not in kin:
                box = self.after[other.id] = QCheckBox(f"{other.id}  {one_line(other.title, 70)}".replace("&", "&&"))
                box.setChecked(node is not None and other.id in node.after)
                box.setMinimumWidth(60)
                listed.addLayout(row(box, None, margins=(22 * min(depth, 4), 0, 0, 0)))
        return listed

    def _add_row(self, criterion: Criterion, *, focus: bool = False) -> None:
        added = CriterionRow(criterion, self._remove_row)
        last: QWidget = self.rows[-1].remove if self.rows else self.more
        self.rows.append(added)
        self._rows.addWidget(added)
        for widget in (added.text.editor, added.check.editor, added.remove):
            QWidget.setTabOrder(last, widget)
            last = widget
        if focus:
            added.show()
            self._go_to(added.text)

    def _remove_row(self, gone: CriterionRow) -> None:
        self.rows.remove(gone)
        discard(gone)

    def _go_to(self, widget: QWidget) -> None:
        widget.setFocus()
        QTimer.singleShot(30, widget, lambda: self._scroller.ensureWidgetVisible(widget, 0, 70))  # once it is laid out

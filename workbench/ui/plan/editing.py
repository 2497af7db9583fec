"""What the plan's actions do."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.core.plan import Plan
from workbench.core.plan_edits import AddNode, DeleteNode, DoNext, PlanEdit, ReopenNode, Undo
from workbench.ui.facts.constraints import ask_for_constraint
from workbench.ui.hub import Hub
from workbench.ui.plan.choice import chosen_node, editable
from workbench.ui.plan.confirm import ConfirmEdit, SkipDialog, harms
from workbench.ui.plan.editor import NodeEditor
from workbench.ui.plan.moves import MOVES, Side, placed
from workbench.ui.plan.tree import PlanTree
from workbench.ui.session import RunSession
from workbench.ui.tasks import MENDABLE, Tasks

Build = Callable[[Plan], PlanEdit | None]


class Editing(QObject):
    said = Signal(str, str)  # words and their tone: that an edit is under way, or why it was refused
    added = Signal(str)

    def __init__(self, hub: Hub, tree: PlanTree) -> None:
        super().__init__(tree)
        self._hub, self._tree, self._tasks, self._turn = hub, tree, Tasks(self), asyncio.Lock()
        self._left: tuple[RunSession, Plan] | None = None  # by the last edit, which the tree may not show yet
        tree.dropped.connect(self._drop)

    def handlers(self) -> dict[str, Callable[[], object]]:
        of_node: dict[str, Callable[[Plan, str], PlanEdit | None]] = {
            "node_next": lambda _, node: DoNext(node=node),
            "node_reopen": lambda _, node: ReopenNode(node=node),
            "node_delete": lambda _, node: DeleteNode(node=node),
            **MOVES,
        }
        return {
            "node_add": partial(self._add, under=False),
            "node_add_under": partial(self._add, under=True),
            "node_rename": partial(self._edit, "title"),
            "node_criteria": partial(self._edit, "criteria"),
            "node_after": partial(self._edit, "after"),
            "node_skip": self._skip,
            "plan_undo": lambda: self._apply(lambda _: Undo()),
            "constrain": partial(ask_for_constraint, self._hub, self._tree),
            **{name: partial(self._apply_to_chosen, build) for name, build in of_node.items()},
        }

    @property
    def _session(self) -> RunSession | None:
        session = self._hub.session
        return session if session and editable(session) else None

    def _add(self, *, under: bool) -> None:
        if session := self._session:
            node = chosen_node(session)
            editor = NodeEditor(self._hub, self._tree, session, None, node.id if node and under else None)
            editor.accepted.connect(lambda: self._announce(editor))
            editor.begin_at("title")

    def _announce(self, editor: NodeEditor) -> None:
        if editor.session is self._session and editor.applied and isinstance(edit := editor.applied.edits[0], AddNode):
            self.added.emit(edit.node)

    def _edit(self, part: str) -> None:
        if (session := self._session) and (node := chosen_node(session)):
            NodeEditor(self._hub, self._tree, session, node, None).begin_at(part)

    def _skip(self) -> None:
        if (session := self._session) and (node := chosen_node(session)):
            SkipDialog(self._hub, self._tree, session, node.id).open()

    def _drop(self, node_id: str, side: Side, target: str | None) -> None:
        self._apply(lambda plan: placed(plan, node_id, side, target))

    def _apply_to_chosen(self, build: Callable[[Plan, str], PlanEdit | None]) -> None:
        if (session := self._session) and (node := chosen_node(session)):
            self._apply(lambda plan: build(plan, node.id) if node.id in plan.nodes else None)

    def _apply(self, build: Build) -> None:
        if session := self._session:
            self._tasks.spawn(self._in_turn(session, self._tree.plan, build))

    async def _in_turn(self, session: RunSession, shown: Plan, build: Build) -> None:
        """Keys can be pressed faster than a worker answers, so each edit builds on the one before it."""
        async with self._turn:
            left = self._left[1] if self._left and self._left[0] is session else shown
            plan, run = max(shown, left, key=lambda each: each.revision), session.run
            if (edit := build(plan)) is None:
                return
            self.said.emit("Applying…", "quiet")
            problem = ""
            try:
                impact = await self._hub.call(lambda: run.preview_plan_edit(edit, base_revision=plan.revision))
                if harms(impact):
                    ConfirmEdit(self._hub, self._tree, session, plan, impact).open()
                else:
                    await self._hub.call(lambda: run.edit_plan(edit, base_revision=plan.revision))
                    self._left = session, (await self._hub.call(run.state)).plan
            except MENDABLE as error:
                problem = f"Not applied. {error}"
            session.refresh()
            if session is self._hub.session:
                self.said.emit(problem, "bad")
            elif problem:
                self._hub.problem.emit(problem)

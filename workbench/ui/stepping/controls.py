"""Binds steps, edits at a stop and breakpoints to the window."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, get_args

from PySide6.QtWidgets import QMenu

from workbench.core.breakpoints import Breakpoint, Stride
from workbench.ui.actions import Actions
from workbench.ui.breakpoints.changing import change, points_of, toggle
from workbench.ui.hub import Hub
from workbench.ui.tasks import MENDABLE

if TYPE_CHECKING:
    from workbench.ui.breakpoints.gutter import Gutter
    from workbench.ui.frame.panes import Panes
    from workbench.ui.run_page.view import RunPage


class Stepping:
    gutter: "Gutter"

    def __init__(self, panes: "Panes", hub: Hub, actions: Actions) -> None:
        self._panes, self._hub, self._book = panes, hub, actions
        self._sending = False
        actions.bind(
            {
                **{f"step_{stride}": partial(self._step, stride) for stride in get_args(Stride)},
                "edit_next": partial(self._reading, self._edit),
                "skip_next": self._skip,
                "replace_result": partial(self._reading, self._replace),
                "toggle_breakpoint": self._toggle,
                "node_break": self._toggle_node,
                "add_breakpoint": self._add,
                "clear_breakpoints": lambda: change(hub, remove=points_of(hub.session) if hub.session else ()),
            }
        )

    def attach(self, page: "RunPage") -> None:
        from workbench.ui.breakpoints.gutter import Gutter

        self.gutter = Gutter(self._hub, page.transcript)
        self._hub.runs_changed.connect(page.transcript.viewport().update)  # the marks change in the past too
        page.transcript.menu_opening.connect(self._extend_menu)

    def _step(self, stride: Stride) -> None:
        """A key that is held down must not queue steps that the person has not seen."""

        def done(problem: str) -> None:
            self._sending = False
            if problem:
                self._hub.problem.emit(problem)

        if not self._sending:
            self._sending = True
            self._hub.steer(lambda run: run.debugger.step(stride), done)

    def _reading(self, open_dialog: Callable[[], None]) -> None:
        try:
            open_dialog()
        except MENDABLE as error:
            self._hub.problem.emit(str(error))

    def _edit(self) -> None:
        from workbench.ui.stepping.dialogs import EditNext

        if (session := self._hub.session) and (action := session.summary.next_action):
            if editable := session.run.debugger.editable(session.state):
                EditNext(self._hub, session.run, action, editable, self._panes).open()
            else:
                self._hub.problem.emit("The run has no such tool, so there is nothing to edit. You can skip the call.")

    def _skip(self) -> None:
        from workbench.ui.stepping.dialogs import SkipNext

        if (session := self._hub.session) and (action := session.summary.next_action):
            SkipNext(self._hub, session.run, action, session.state.moves, self._panes).open()

    def _replace(self) -> None:
        from workbench.ui.stepping.dialogs import ReplaceResult, unseen_results

        if (session := self._hub.session) and (results := unseen_results(session.run, session.state)):
            ReplaceResult(self._hub, session.run, results, self._panes.page.transcript.current, self._panes).open()

    def _add(self) -> None:
        from workbench.ui.breakpoints.form import AddBreakpoint

        if session := self._hub.session:
            AddBreakpoint(self._hub, session, self._panes).open()

    def _toggle(self) -> None:
        """On the chosen node while the plan has the focus, else on the current row. With neither, the form asks."""
        plan, transcript = self._panes.plan, self._panes.page.transcript
        if plan.tree.hasFocus() and plan.chosen:
            self._toggle_node()
        elif not (transcript.isVisible() and self.gutter.toggle(transcript.current)):
            self._add()

    def _toggle_node(self) -> None:
        if node := self._panes.plan.chosen:
            toggle(self._hub, Breakpoint(kind="node", value=node))

    def _extend_menu(self, menu: QMenu, seq: int) -> None:
        turn = self._hub.session.state.turn if self._hub.session else None
        if turn and seq in turn.unseen and self._book["replace_result"].isEnabled():
            menu.addAction("Replace this result…", self._book["replace_result"].trigger)

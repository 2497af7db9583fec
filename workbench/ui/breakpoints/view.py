"""The run's breakpoints, under the plan. With none, it is a single line."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.core.breakpoints import Breakpoint
from workbench.ui.actions import Actions
from workbench.ui.breakpoints.changing import change, points_of
from workbench.ui.hub import Hub
from workbench.ui.panel import PresentPanel
from workbench.ui.session import RunSession
from workbench.ui.widgets.buttons import Button
from workbench.ui.widgets.containers import Fitted
from workbench.ui.widgets.fields import tick
from workbench.ui.widgets.layout import boxed, column, discard, row, rule
from workbench.ui.widgets.text import Elided, caption, tip

_MOST_HEIGHT = 96


class BreakpointLine(QWidget):
    def __init__(self, point: Breakpoint, hub: Hub) -> None:
        super().__init__()
        self._hub, self._point = hub, point
        words = point.words[0].upper() + point.words[1:]
        self.switch, self.words = tick("", "Turn it on or off"), Elided(words)
        self.switch.setAccessibleName(words)
        self.switch.clicked.connect(self._switch)
        self.words.setToolTip(tip(f"{words}\n{point.spec}"))
        self.remove = Button("", partial(change, hub, remove=[point]), "flat", "cross")
        self.remove.setAccessibleName(f"Remove the breakpoint {point.words}")
        self.remove.setToolTip("Remove it")
        self.setLayout(row(self.switch, self.words, self.remove, gap=2, grow=self.words))

    def present(self, point: Breakpoint) -> None:
        if point != self._point or not self.isVisible():  # a click that is on its way must not be undone
            self._point = point
            self.switch.setChecked(point.enabled)

    def _switch(self, enabled: bool) -> None:
        change(self._hub, add=[self._point.model_copy(update={"enabled": enabled})])


class BreakpointsPanel(PresentPanel):
    def __init__(self, hub: Hub, actions: Actions) -> None:
        super().__init__("Breakpoints")
        self._hub = hub
        self.lines: dict[str, BreakpointLine] = {}
        self.add = Button("", actions["add_breakpoint"].trigger, "flat", "plus")
        self.add.setAccessibleName("Add a breakpoint")
        self.add.setToolTip("Add a breakpoint (Shift+F9). A click in the transcript's margin adds one too.")
        self._list = column(gap=2, margins=(14, 0, 14, 8))
        self._scroller = Fitted(boxed(self._list), _MOST_HEIGHT)
        header = row(caption("Breakpoints"), None, self.add, margins=(14, 5, 14, 5))
        self.setLayout(column(rule(), header, self._scroller, gap=0))

    def clear(self) -> None:
        while self.lines:
            discard(self.lines.popitem()[1])

    def present(self, session: RunSession) -> None:
        self.add.setEnabled(not session.present.state.imported)
        points = {point.spec: point for point in points_of(session)}
        for spec in self.lines.keys() - points.keys():
            discard(self.lines.pop(spec))
        for spec, point in points.items():
            if spec not in self.lines:
                self.lines[spec] = BreakpointLine(point, self._hub)
                self._list.addWidget(self.lines[spec])
            self.lines[spec].present(point)
        self._scroller.setVisible(bool(points))

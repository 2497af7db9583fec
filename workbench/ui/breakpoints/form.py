"""Adds a breakpoint of any kind, and offers the values that fit this run."""

from PySide6.QtWidgets import QWidget

from workbench.client.breakpoints import FORMS, parse_breakpoint
from workbench.core.breakpoints import Kind
from workbench.core.messages import ROLES
from workbench.core.text import one_line
from workbench.ui.hub import Hub
from workbench.ui.session import RunSession
from workbench.ui.widgets.fields import Choice, Field
from workbench.ui.widgets.form import Call, FormDialog

KINDS: dict[Kind, tuple[str, str]] = {
    "tool": ("Before a tool", "A tool's name, or a glob such as mcp__*."),
    "command": ("Before a command", "Its first words, or a glob. Every part of a compound command is looked at."),
    "write": ("At a write to a path", "A path or a glob. What a program writes stops the run just after the call."),
    "role": ("Before a role's turn", "It stops before the role's first model call, whose briefing you can edit."),
    "round": ("Before a round", "Leave it empty to stop before each round."),
    "node": ("Before work on a plan node", "The nodes under it count too."),
    "fail": ("After a failed verdict", ""),
    "regression": ("After a regression", ""),
    "error": ("After a tool error", ""),
    "spend": ("At a spend in dollars", "It stops after the model call that reaches it."),
    "tokens": ("At a number of tokens", "It stops after the model call that reaches it."),
}
_TOOLS = ("shell", "write_file", "edit_file", "read_file", "assign", "report", "verdict", "finish")
_LABELS = 50


class AddBreakpoint(FormDialog):
    def __init__(self, hub: Hub, session: RunSession, parent: QWidget) -> None:
        super().__init__(hub, parent, "Add a breakpoint", "Add")
        self._session = session
        self.kinds, self.values = Choice(title for title, _ in KINDS.values()), Choice(placeholder="")
        self.value = Field("Which", self.values, label_width=_LABELS)
        self.kinds.currentIndexChanged.connect(self._offer)
        self.arrange(Field("Stop", self.kinds, label_width=_LABELS), self.value, None)
        self._offer()

    @property
    def _kind(self) -> Kind:
        return list(KINDS)[self.kinds.currentIndex()]

    def prepare(self) -> Call:
        kind, run, config = self._kind, self._session.run, self._session.present.state.config
        point = self.value.read(
            lambda text: parse_breakpoint(f"{kind}:{text.partition(' ')[0] if kind == 'node' else text}", config)
        )
        return lambda: run.debugger.add_breakpoints(point.spec)

    def _offer(self) -> None:
        kind, state = self._kind, self._session.present.state
        known: dict[Kind, list[str]] = {
            "role": list(ROLES),
            "round": [str(state.round + 1)],
            "node": [f"{node.id} {one_line(node.title, 50)}" for node, _ in state.plan.walk()],
            "tool": list(dict.fromkeys((*_TOOLS, *(state.turn.tools if state.turn else ())))),
        }
        self.values.clear()
        self.values.clearEditText()
        self.values.addItems(known.get(kind, []))
        if editor := self.values.lineEdit():
            editor.setPlaceholderText(f"Such as: {FORMS[kind].partition(':')[2]}")
        self.value.hint.say(KINDS[kind][1])
        self.value.complain("")
        self.value.setVisible(":" in FORMS[kind])
        self.fit()

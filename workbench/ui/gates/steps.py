"""The second step of an answer: the edit, the reason, or the rule that will be saved."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtWidgets import QFrame, QWidget

from workbench.core.gates import Gate
from workbench.core.text import visible
from workbench.ui.arguments.editor import ArgumentEditor
from workbench.ui.controls.fields import SCOPES, Scope
from workbench.ui.gates import words
from workbench.ui.widgets.buttons import Button, Kind
from workbench.ui.widgets.containers import Fitted
from workbench.ui.widgets.fields import Choice, Field, line
from workbench.ui.widgets.layout import boxed, column, row
from workbench.ui.widgets.text import Label, code

Name = Literal["edit", "deny", "always"]
Act = Callable[[], object]
_EDITOR_HEIGHT = 230


class Step(QFrame):
    def __init__(self, body: QWidget, label: str, kind: Kind, confirm: Act, back: Act, *before: QWidget) -> None:
        super().__init__()
        self.confirm = Button(label, confirm, kind)
        self.setLayout(column(body, row(*before, self.confirm, Button("Back", back), None, gap=6), gap=8))


class EditStep(Step):
    def __init__(self, gate: Gate, confirm: Act, back: Act) -> None:
        self.editor = ArgumentEditor(gate.arguments, gate.parameters)
        self.scroller = Fitted(boxed(column(self.editor, margins=(0, 0, 2, 0))), _EDITOR_HEIGHT)
        super().__init__(self.scroller, "Approve the edit", "primary", confirm, back)
        self.setFocusProxy(self.editor)


class DenyStep(Step):
    def __init__(self, gate: Gate, confirm: Act, back: Act) -> None:
        reason = line("Why not, or what to do instead (optional)")
        self.reason = Field("Reason", reason, hint=words.denial(gate), label_width=0)
        super().__init__(self.reason, "Deny", "danger", confirm, back)
        self.reason.on_enter(self.confirm.click)
        self.setFocusProxy(self.reason)


class AlwaysStep(Step):
    def __init__(self, gate: Gate, confirm: Act, back: Act) -> None:
        self.where = Choice(SCOPES.values())
        self.where.setAccessibleName("Where the rule holds")
        self.where.setMinimumContentsLength(10)
        rules = code(visible("\n".join(f"allow {pattern}" for pattern in gate.always)), 4)
        saved = "These rules" if len(gate.always) > 1 else "This rule"
        inside = " Later calls stay in the sandbox." if gate.needs_outside else ""
        body = boxed(column(Label(f"{saved} will be saved.{inside}"), rules, gap=4))
        super().__init__(body, "Save and approve", "primary", confirm, back, Label("For"), self.where)
        self.setFocusProxy(self.where)

    @property
    def scope(self) -> Scope:
        return list(SCOPES)[self.where.currentIndex()]

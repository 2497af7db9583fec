"""What a fork does differently from its parent. Every field can stay empty."""

from PySide6.QtWidgets import QWidget

from workbench.core.messages import ROLES, Role
from workbench.ui.widgets.fields import Choice, Field, line, lines, tick
from workbench.ui.widgets.layout import column, row


class ForkChanges(QWidget):
    LABELS = 84

    def __init__(self, result: str | None) -> None:
        """`result` is that of the call at which it forks, if it does."""
        super().__init__()
        width = self.LABELS
        self.names = Choice(placeholder="The same")
        self.model_for = _roles("Whose model", "All roles")
        self.prompt_for = _roles("Whose prompt")
        self.prompt_for.setCurrentIndex(ROLES.index("executor"))
        self.model = Field("Model", self.names, self.model_for, label_width=width)
        self.guidance = Field("Guidance", lines("Every later model call hears it", 2), label_width=width)
        self.node = Field("Add to plan", line("A new node's title"), label_width=width)
        instructions = lines("In place of the role's usual instructions", 2)
        self.prompt = Field("Prompt", instructions, self.prompt_for, label_width=width)
        self.result = Field("Tool result", lines("", 4, mono=True), label_width=width)
        self.result.write(result or "")
        self._real = self.result.text
        self.rebuildable = tick("Bring .venv, node_modules and the like along")
        self.rebuildable.setChecked(True)
        fields = (self.model, self.guidance, self.node, self.prompt, self.result)
        self.setLayout(column(*fields, row(self.rebuildable, None, margins=(width + 8, 0, 0, 0))))
        self.result.setVisible(result is not None)

    @property
    def model_role(self) -> Role | None:
        return (None, *ROLES)[self.model_for.currentIndex()]

    @property
    def prompt_role(self) -> Role:
        return ROLES[self.prompt_for.currentIndex()]

    def new_result(self) -> str | None:
        if self.result.text == self._real:
            return None
        if not self.result.text:
            raise self.result.refuse("Write the result that the model should get.")
        return self.result.text


def _roles(name: str, *first: str) -> Choice:
    choice = Choice((*first, *(role.capitalize() for role in ROLES)))
    choice.setAccessibleName(name)
    return choice

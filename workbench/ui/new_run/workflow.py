"""The choice between the audited loop and one context."""

from workbench.core.config import Workflow
from workbench.ui.widgets.fields import Choice, Field

WORKFLOWS: dict[Workflow, str] = {
    "audited": "A manager assigns the work, and an auditor checks each piece.",
    "linear": "One context, for small jobs. Only your checks can verify it.",
}


class WorkflowField(Field):
    def __init__(self) -> None:
        self.choice = Choice([name.capitalize() for name in WORKFLOWS])
        self.choice.setFixedWidth(130)
        super().__init__("Workflow", self.choice, hint=WORKFLOWS[self.workflow])
        self.choice.currentIndexChanged.connect(lambda: self.hint.say(WORKFLOWS[self.workflow]))

    @property
    def workflow(self) -> Workflow:
        return list(WORKFLOWS)[self.choice.currentIndex()]

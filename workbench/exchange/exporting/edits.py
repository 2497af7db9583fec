"""Follows what a person or a guard made of the next call's arguments."""

from workbench.core import events as e
from workbench.core.messages import Json


class Edits:
    def __init__(self) -> None:
        self.arguments: Json | None = None  # None: the model's own. They still stand at the call's result
        self._gate: str | None = None  # that holds the call
        self._used = False

    def see(self, event: e.Event) -> None:
        if self._used:
            self.arguments = self._gate = None
        self._used = isinstance(event, e.ToolFinished | e.TurnEnded)
        match event:
            case e.GateOpened():
                self._gate = event.gate.id if event.gate.kind == "call" else None
            case e.GateAnswered() if event.gate == self._gate and event.arguments is not None:
                self.arguments = event.arguments
            case e.CallEdited() | e.CallGuarded() if event.arguments is not None:
                self.arguments = event.arguments

"""Breakpoints and steps on a run, and edits to what it does next."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.client.breakpoints import parse_breakpoint
from workbench.core import commands as c
from workbench.core.breakpoints import Breakpoint, Stride
from workbench.core.gates import Gate
from workbench.core.messages import Json
from workbench.core.state import State
from workbench.core.steering.obeying import events_for
from workbench.core.summary import NextAction

if TYPE_CHECKING:
    from workbench.client.run import Run
    from workbench.core.replay import Replay

_BRIEFING: Json = {"type": "object", "properties": {"briefing": {"type": "string"}}, "required": ["briefing"]}


@dataclass(frozen=True)
class Editable:
    """The pending action's arguments, with their schema."""

    arguments: Json
    parameters: Json
    moves: int  # give it back with the edit, which is then refused if the run has moved on


class Debugger:
    """`Run.debugger`. The next action of a run that is paused or at a breakpoint is its summary's `next_action`."""

    def __init__(self, run: "Run") -> None:
        self._run = run

    def step(self, stride: Stride = "into") -> None:
        """Returns once the step has begun. `Run.wait` returns when it is over."""
        self._send(c.Step(stride=stride))

    def add_breakpoints(self, *specs: str, enabled: bool = True) -> None:
        """Such as "tool:write_file", "role:auditor" or "round:3"."""
        points = (point.model_copy(update={"enabled": enabled}) for point in self._parsed(specs))
        self._send(c.SetBreakpoints(add=tuple(points)))

    def remove_breakpoints(self, *specs: str) -> None:
        """With none named, all of them."""
        self._send(c.SetBreakpoints(remove=self._parsed(specs) or self._run.state().config.breakpoints))

    def editable(self, state: State | None = None) -> Editable | None:
        from workbench.core.history import History

        state = state or self._run.state()
        turn, action = state.turn, NextAction.of(state)
        if not turn or not action or action.tool == "verdict" or (turn.steps and not action.tool):
            return None
        start = History.of(self._run.log.records(turn.id - 1, through=state.seq)).start
        assert start
        if not action.tool:
            return Editable({"briefing": start.opening}, _BRIEFING, state.moves)
        specs = json.loads(self._run.objects.get(start.tools_ref))
        parameters = next((spec["parameters"] for spec in specs if spec["name"] == action.tool), None)
        return parameters and Editable(action.arguments, parameters, state.moves)

    def edit_next(self, arguments: Json, moves: int | None = None) -> None:
        """Gives the next action other arguments."""
        state = self._run.state()
        command = c.EditNext(arguments=arguments, moves=state.moves if moves is None else moves)
        events_for(state, command)
        if found := self.editable(state):
            Gate(id="", kind="call", why="", subject="", parameters=found.parameters).check_edit(arguments)
        self._run.send(command)

    def skip_next(self, result: str | None = None, moves: int | None = None) -> None:
        """The next call is not made, and the model gets `result` in its place."""
        self._send(c.SkipNext(result=result, moves=self._run.state().moves if moves is None else moves))

    def replace_result(self, text: str, seq: int | None = None) -> None:
        """In place of a result that the model has yet to see; by default the last."""
        self._send(c.ReplaceResult(text=text, seq=seq))

    def replay(self) -> "Replay":
        from workbench.core.replay import replay

        return replay(self._run.log.one_by_one())

    def _parsed(self, specs: tuple[str, ...]) -> tuple[Breakpoint, ...]:
        return tuple(parse_breakpoint(spec, self._run.state().config) for spec in specs)

    def _send(self, command: c.Command) -> None:
        events_for(self._run.state(), command)  # a wrong one is refused without starting a worker
        self._run.send(command)

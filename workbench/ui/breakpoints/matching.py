"""Which breakpoints a row of the transcript suggests, and which would stop at an event like it."""

import glob
from contextlib import suppress
from dataclasses import replace

from workbench.client.breakpoints import parse_breakpoint
from workbench.core import events as e
from workbench.core.breakpoints import Breakpoint
from workbench.core.errors import BadInput
from workbench.core.messages import ToolCall
from workbench.core.policy.parts import parts_of
from workbench.core.policy.rules import SHELL_TOOLS, WRITING_TOOLS
from workbench.core.state import Context, PendingCall, State, Turn
from workbench.core.steering import tripping

_MOST_PATHS = 3
_MOST_WORDS = 3


def suggested(state: State, record: e.Record) -> list[Breakpoint]:
    """The likeliest first."""
    points = []
    for spec in _specs(record.event):
        with suppress(BadInput):  # such as a path outside the folder
            points.append(parse_breakpoint(spec, state.config))
    return list(dict.fromkeys(points))


def fits(state: State, record: e.Record, point: Breakpoint) -> bool:
    alone = state.config.model_copy(update={"breakpoints": (point.model_copy(update={"enabled": True}),)})
    state = replace(state, config=alone, stopped_at=None)
    match event := record.event:
        case e.RoundStarted():
            return point.kind == "round" and point.value in ("", str(event.number))
        case e.TurnStarted():
            return (point.kind, point.value) == ("role", event.role)
        case e.ContractAssigned() if point.kind == "node" and event.contract.node in state.plan.nodes:
            return any(node.id == point.value for node in state.plan.lineage(event.contract.node))
        case e.ToolStarted() | e.ToolFinished():
            call = ToolCall(id="", name=event.tool, arguments={"command": event.subject, "path": event.subject})
            turn = Turn(0, event.role, {}, Context(0, 0, 0), queue=(PendingCall(0, call),))
            if tripping.before_action(state, turn):
                return True
    return point.kind not in ("spend", "tokens") and bool(tripping.after_event(state, record))


def _specs(event: e.Event) -> list[str]:
    match event:
        case e.RoundStarted():
            return ["round"]
        case e.TurnStarted():
            return [f"role:{event.role}"]
        case e.ContractAssigned():
            return [f"node:{event.contract.node}"]
        case e.VerdictReached() if not event.verdict.passed:
            return ["fail"]
        case e.FactBroken():
            return ["regression"]
        case e.ToolStarted() | e.ToolFinished():
            return _of_call(event)
    return []


def _of_call(event: e.ToolStarted | e.ToolFinished) -> list[str]:
    paths, specs = [event.subject] if event.tool in WRITING_TOOLS else [], []
    if event.tool in SHELL_TOOLS and (start := _command_start(event.subject)):
        specs.append(f"command:{glob.escape(start)}")
    if isinstance(event, e.ToolFinished):
        paths += [change.path for change in event.changes[:_MOST_PATHS]]
    specs += [*(f"write:{glob.escape(path)}" for path in paths), f"tool:{glob.escape(event.tool)}"]
    failed = isinstance(event, e.ToolFinished) and event.outcome not in ("ok", "skipped")
    return [*specs, "error"] if failed else specs


def _command_start(line: str) -> str:
    """Its first words, such as "git push", so that the same command with other arguments stops too."""
    commands = [command for part in parts_of(line) or () for command in part.runs if command.name != "cd"]
    words: list[str] = []
    for word in commands[0].words[:_MOST_WORDS] if commands else ():
        if word.text.split() != [word.text]:
            break
        words.append(word.text)
    return " ".join(words)

"""Whether a breakpoint fits the action that comes next, or the event that has just happened."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from workbench.core import events as e
from workbench.core.breakpoints import Breakpoint
from workbench.core.deciding.sharing import written_by
from workbench.core.policy.command import Command
from workbench.core.policy.parts import parts_of
from workbench.core.policy.protect import is_protected
from workbench.core.policy.rules import SHELL_TOOLS
from workbench.core.policy.setting import Setting
from workbench.core.policy.touches import touches
from workbench.core.state import PendingCall, State, Turn
from workbench.core.text import one_line


def before_action(state: State, turn: Turn) -> Breakpoint | None:
    for point in state.config.breakpoints:
        if point.enabled and (_fits_call(state, turn, point) if turn.queue else _fits_turn(state, turn, point)):
            return point
    return None


def after_event(state: State, record: e.Record) -> str:
    """Why the run stops, or "". `state` already holds the event."""
    for point in state.config.breakpoints:
        if point.enabled and (what := _happened(state, record, point)):
            return f"Stopped {point.words}. {what}"
    return ""


def _fits_turn(state: State, turn: Turn, point: Breakpoint) -> bool:
    if turn.steps:
        return False
    if point.kind == "round":
        return turn.role == "manager" and point.value in ("", str(state.round))
    if point.kind == "node" and turn.role == "executor" and state.work:
        return any(node.id == point.value for node in state.plan.lineage(state.work.contract.node))
    return point.kind == "role" and point.value == turn.role


def _fits_call(state: State, turn: Turn, point: Breakpoint) -> bool:
    pending = turn.queue[0]
    if point.kind == "tool":
        return fnmatchcase(pending.call.name.lower(), point.value.lower())
    if point.kind == "command":
        return any(_starts_with(line, point.value) for line in _command_lines(pending))
    writes = point.kind == "write" and turn.role == "executor"
    return writes and any(is_protected(path, [point.value]) for path in _written(state, pending))


def _starts_with(line: str, glob: str) -> bool:
    return fnmatchcase(f"{line} ", f"{glob.removesuffix(' *')} *")


def _commands(pending: PendingCall) -> list[Command]:
    text = pending.call.arguments.get("command")
    parts = parts_of(text) if pending.call.name in SHELL_TOOLS and isinstance(text, str) else None
    return [command for part in parts or () for command in part.runs]


def _command_lines(pending: PendingCall) -> Iterator[str]:
    if pending.call.name in SHELL_TOOLS:
        yield str(pending.call.arguments.get("command"))
    for command in _commands(pending):
        yield " ".join(word.text for word in command.words)
        yield " ".join((command.name, *command.arguments))


def _written(state: State, pending: PendingCall) -> Iterator[str]:
    yield from written_by(state, pending)
    places = Setting("full", (), state.config.workdir)
    for command in _commands(pending):
        paths = (places.locate(touch.path, command.folders[0]) for touch in touches(command) if touch.how != "read")
        yield from filter(None, map(places.relative, filter(None, paths)))


def _happened(state: State, record: e.Record, point: Breakpoint) -> str:
    match point.kind, record.event:
        case "fail", e.VerdictReached(verdict=verdict) if not verdict.passed:
            return f"Not verified: {one_line(verdict.title, 200)}"
        case "regression", e.FactBroken(text=text):
            return f"No longer true: {one_line(text, 200)}"
        case "error", e.ToolFinished() as done if done.outcome not in ("ok", "skipped") and record.author != "person":
            return f"{done.tool} {one_line(done.subject, 200)} gave: {one_line(done.text, 200)}"
        case "write", e.ToolFinished() as done if state.stopped_at != (done.role, state.round, state.moves - 1):
            # What a program writes cannot be told from its command, so this stop comes just after.
            changed = (change.path for change in done.changes if is_protected(change.path, [point.value]))
            return next((f"The last call changed {path}." for path in changed), "")
        case "spend" | "tokens", e.Billed() as bill:
            spent = state.spent.priced_nano_usd if point.kind == "spend" else state.spent.usage.total
            last = (bill.nano_usd or 0) if point.kind == "spend" else bill.usage.total
            return "The last call reached it." if spent - last < int(point.value) <= spent else ""
    return ""

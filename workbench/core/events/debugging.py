"""Breakpoints, steps, edits at a stop, and forks."""

from workbench.core.breakpoints import Breakpoint, Stride
from workbench.core.config import RunConfig
from workbench.core.events.base import Event, FilesEvent
from workbench.core.messages import Json, Role
from workbench.core.results import Culprit


class BreakpointsChanged(Event):
    kind = "breakpoints_changed"
    breakpoints: tuple[Breakpoint, ...]


class StepRequested(Event):
    kind = "step_requested"
    stride: Stride


class CallEdited(Event):
    kind = "call_edited"
    role: Role
    tool: str
    index: int
    arguments: Json


class BriefingEdited(Event):
    kind = "briefing_edited"
    role: Role
    opening: str


class ResultReplaced(Event):
    """The model gets this text in place of a call's result. The real result stays in the log."""

    kind = "result_replaced"
    role: Role
    result_seq: int
    index: int
    text: str


class Bisected(Event):
    """A standing check broke, and the snapshots since it last passed were searched."""

    kind = "bisected"
    check: str
    culprit: Culprit | None  # None: no change of the files explains it
    tried: int
    seconds: float = 0.0


class RunForked(FilesEvent):
    """All events before this one are the parent's. Its two trees differ only where the copy cut ties to the parent."""

    kind = "run_forked"
    parent: str
    config: RunConfig
    system_ref: str | None = None  # the open turn's system prompt from here on
    notes: tuple[str, ...] = ()  # what could not come along, and what a fork cannot undo
    contest: str | None = None  # shared by the forks that try one contract
    foreign: bool = False  # the earlier events came in a bundle, so nothing that they allow holds here


class WorkspaceMoved(Event):
    """The person has said where the run's folder, or its models' server, is now."""

    kind = "workspace_moved"
    config: RunConfig
    notes: tuple[str, ...] = ()

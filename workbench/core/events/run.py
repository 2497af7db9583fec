"""A run begins, waits, goes on and ends."""

from typing import Literal

from workbench.core.config import Limits, Pool, RunConfig
from workbench.core.events.base import Ending, Event, FilesEvent, Reason, SnapshotCause
from workbench.core.results import Protection
from workbench.core.verdicts import Answer

Limit = Literal["rounds", "tokens", "money", "time", "day", "pool", "period"]


class RunCreated(Event):
    kind = "run_created"
    config: RunConfig
    notes: tuple[str, ...] = ()  # what could not come along into a copy


class WorkerStarted(Event):
    kind = "worker_started"
    protection: Protection


class SnapshotTaken(FilesEvent):
    """Whatever it finds changed was changed by no call of this run."""

    kind = "snapshot_taken"
    cause: SnapshotCause
    surroundings: str | None = None
    omitted: tuple[str, ...] = ()
    background: bool = False  # a process of the executor's is running, and may change files
    tampered: tuple[str, ...] = ()  # protected files that differ


class QuestionAsked(Event):
    kind = "question_asked"
    question: str
    choices: tuple[str, ...] = ()


class QuestionAnswered(Event):
    kind = "question_answered"
    text: str


class FollowUpGiven(Event):
    kind = "follow_up_given"
    text: str


class LimitsChanged(Event):
    kind = "limits_changed"
    limits: Limits
    pool: Pool | None = None  # with its new amount


class PauseRequested(Event):
    kind = "pause_requested"


class RunHeld(Event):
    kind = "run_held"
    reason: Reason
    detail: str
    behind: str | None = None  # the run that holds the folder; this one goes on by itself when that is free
    until: float | None = None  # when it goes on by itself
    limit: Limit | None = None  # which one a hold for the budget has met


class RunResumed(Event):
    kind = "run_resumed"


class RunEnded(Event):
    kind = "run_ended"
    status: Ending
    answer: Answer


class AlarmRang(Event):
    """A time that the run was waiting for has come."""

    kind = "alarm_rang"


class WorkCutShort(Event):
    """A command or a check was ended at the cap on working time."""

    kind = "work_cut_short"
    seconds: float

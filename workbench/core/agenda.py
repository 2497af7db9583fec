"""When a run sleeps and wakes, and what it remembers of its past. These are parts of its state."""

from dataclasses import dataclass, field
from typing import Literal

from workbench.core.clock import Unit
from workbench.core.frozen import Frozen

Source = Literal["message", "files", "run", "webhook", "plugin", "simulation"]


class Standing(Frozen):
    """A run with no finish. These budgets begin anew with each period; the run's limits are for life."""

    period: Literal["hour", "day", "week", "month"] = "day"
    max_rounds: int = 100
    max_nano_usd: int | None = None
    wakes_per_hour: int = 12
    fresh_seconds: float = 86400  # after which a fact is unconfirmed until it is checked again


class Triggers(Frozen):
    """What wakes a run, besides its own timer, its calendar and `wake`."""

    schedules: tuple[str, ...] = ()  # cron lines
    watch: tuple[str, ...] = ()  # full paths of files or folders, which may end in a glob
    after_runs: tuple[str, ...] = ()  # the end of each of these


class Sleep(Frozen):
    until: float
    reason: str


class Memory(Frozen):
    """One thing that happened, or a summary of a span."""

    seq: int  # of its event
    level: Literal["event", Unit]
    start: float
    end: float
    text: str

    @property
    def id(self) -> str:
        return f"m{self.seq}"


@dataclass(frozen=True)
class Due:
    """Entries that one summary is to stand for."""

    level: Unit
    parts: tuple[Memory, ...]


@dataclass(frozen=True)
class Wake:
    """Events that the manager has not answered yet. Equal ones count as one."""

    seq: int  # of the latest
    at: float
    source: Source
    text: str
    times: int = 1


@dataclass(frozen=True)
class Period:
    end: float = 0.0
    rounds: int = 0
    nano_usd: int = 0


@dataclass(frozen=True)
class Agenda:
    sleep: Sleep | None = None
    asleep_since: float | None = None  # None with a `sleep`: it is still putting its memory in order
    due: float | None = None  # the next time on a schedule or the calendar
    mark: float = 0.0  # those up to here have fired
    wakes: tuple[Wake, ...] = ()
    overflow: int = 0  # older ones, which only the log holds
    woke_at: tuple[float, ...] = ()  # in the last hour
    woke: str = ""  # why, until the manager has answered
    long_lived: bool = False  # it has slept, or been given something for its desk
    period: Period = field(default_factory=Period)
    checked_at: float = 0.0  # when standing checks were last made to run again
    memories: tuple[Memory, ...] = ()  # oldest first; together they cover the whole past
    drafting: Due | None = None
    draft: str | None = None  # its summary, written and not yet applied
    retry_at: float = 0.0  # after a summary failed

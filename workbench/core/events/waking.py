"""Sleep, wakes, and what an agent remembers."""

from workbench.core.agenda import Sleep, Source, Standing, Triggers
from workbench.core.clock import Unit
from workbench.core.desk import Item
from workbench.core.events.base import Event


class SleepPlanned(Event):
    """By the manager, or by the person for a run that is asleep."""

    kind = "sleep_planned"
    sleep: Sleep


class SleepBegan(Event):
    kind = "sleep_began"


class WakeReceived(Event):
    """Its text is data from outside, and never guidance."""

    kind = "wake_received"
    source: Source
    text: str


class WokeUp(Event):
    kind = "woke_up"
    causes: tuple[str, ...]
    slept: float  # seconds


class AgendaChanged(Event):
    kind = "agenda_changed"
    triggers: Triggers
    standing: Standing | None


class MemorySummarised(Event):
    kind = "memory_summarised"
    level: Unit
    start: float
    end: float
    parts: tuple[int, ...]  # the events, or the summaries one level down, that it stands for
    text: str


class DeskChanged(Event):
    kind = "desk_changed"
    item: Item
    removed: bool = False

"""What a simulation's log shows."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median

from workbench.client import Run
from workbench.core import clock
from workbench.core import events as e
from workbench.core.deciding import remembering
from workbench.core.frozen import Frozen
from workbench.core.money import NANO
from workbench.core.summary import UsageSummary
from workbench.evaluate.simulation.scenario import Scenario, arrivals

LATE_SECONDS = 3600.0  # the cap on wakes can hold one back this long


class Missed(Frozen):
    name: str
    at: float


class Day(Frozen):
    """As at the manager's last briefing of that day."""

    day: int
    memory_characters: int
    briefing_characters: int
    tokens: int  # so far
    usd: float | None


class Score(Frozen):
    criterion: str
    score: int | None  # 1 to 5, by a model; None: it gave none
    reason: str


class Report(Frozen):
    run: str
    model: str
    scripted: bool
    time_zone: str
    stopped_early: str  # why, if it did
    seconds: float  # on the real clock
    events: int
    events_heard: int
    delay_seconds: dict[str, float]  # from an event to the end of the first reply that knew of it
    wakes: int
    idle_wakes: int  # after which it only slept again
    missed_wakes: tuple[Missed, ...]
    commitments: int
    missed_commitments: tuple[Missed, ...]
    usage: UsageSummary
    days: tuple[Day, ...]
    scores: tuple[Score, ...] = ()
    judge_usage: UsageSummary | None = None

    @property
    def passed(self) -> bool:
        return not (self.stopped_early or self.missed_wakes or self.missed_commitments)


@dataclass
class _Tally:
    sent: deque[float]  # when each event that has yet to arrive was due
    unheard: list[float] = field(default_factory=list)
    told: list[float] = field(default_factory=list)  # of those, what the manager's context holds
    delays: list[float] = field(default_factory=list)
    wakes: list[float] = field(default_factory=list)
    timers: list[tuple[float, float]] = field(default_factory=list)  # when set, and for when
    messages: list[tuple[float, str]] = field(default_factory=list)
    briefings: dict[int, e.Record] = field(default_factory=dict)  # the last of each day
    idle: int = 0
    busy: bool = True

    def add(self, record: e.Record, scenario: Scenario) -> None:
        match event := record.event:
            case e.WakeReceived(source="simulation"):
                self.unheard.append(self.sent.popleft())
            case e.TurnStarted(role="manager") | e.TurnNoted(topic="wake"):
                self.told, self.unheard = [*self.told, *self.unheard], []
                if isinstance(event, e.TurnStarted):
                    self.briefings[scenario.day_of(record.at)] = record
            case e.ModelReplied(role="manager", purpose="turn"):
                self.delays, self.told = [*self.delays, *(record.at - at for at in self.told)], []
            case e.WokeUp():
                self.wakes.append(record.at)
                self.busy = False
            case e.DeskChanged() | e.ContractAssigned() | e.QuestionAsked() | e.PlanEdited():
                self.busy = True
                if isinstance(event, e.DeskChanged) and event.item.drawer == "outbox":
                    self.messages.append((record.at, f"{event.item.title}\n{event.item.text}".casefold()))
            case e.SleepPlanned():
                self.timers.append((record.at, event.sleep.until))
                self.idle += not self.busy


_KINDS = (e.WakeReceived, e.TurnStarted, e.TurnNoted, e.ModelReplied, e.WokeUp, e.SleepPlanned)
_DEEDS = (e.DeskChanged, e.ContractAssigned, e.QuestionAsked, e.PlanEdited)


def measure(run: Run, scenario: Scenario, failed_checks: list[Missed], stopped_early: str, seconds: float) -> Report:
    sent = [arrival.at for arrival in arrivals(scenario) if arrival.text.strip()]
    tally, state = _Tally(deque(sent)), run.state()
    for record in run.log.records(kinds=[kind.kind for kind in (*_KINDS, *_DEEDS)]):
        tally.add(record, scenario)
    delays = sorted(tally.delays)
    spread = {"median": median(delays), "p95": delays[len(delays) * 95 // 100], "most": delays[-1]} if delays else {}
    return Report(
        run=run.id,
        model=state.config.models.manager.label,
        scripted=state.config.scripted,
        time_zone=scenario.time_zone,
        stopped_early=stopped_early,
        seconds=round(seconds, 1),
        events=len(sent),
        events_heard=len(delays),
        delay_seconds={name: round(value, 1) for name, value in spread.items()},
        wakes=len(tally.wakes),
        idle_wakes=tally.idle,
        missed_wakes=tuple(_missed_wakes(tally, scenario, state.config.triggers.schedules)),
        commitments=sum(1 for each in scenario.expect for _ in scenario.moments(each)),
        missed_commitments=tuple(sorted([*failed_checks, *_unsent(tally, scenario)], key=lambda missed: missed.at)),
        usage=UsageSummary.of(state.spent),
        days=tuple(_day(run, number, record) for number, record in tally.briefings.items() if number <= scenario.days),
    )


def _missed_wakes(tally: _Tally, scenario: Scenario, schedules: tuple[str, ...]) -> Iterator[Missed]:
    """Counted from the scenario and the manager's own timers, and not from what the engine thought was due."""
    last = scenario.ends - LATE_SECONDS

    def woke(after: float, by: float) -> bool:
        place = bisect_left(tally.wakes, after)
        return place < len(tally.wakes) and tally.wakes[place] <= by + LATE_SECONDS

    for line in schedules:
        at: float | None = scenario.begins
        while (at := at and clock.next_scheduled(line, at, scenario.time_zone)) and at < last:
            yield from [] if woke(at, at) else [Missed(name=f"the schedule {line}", at=at)]
    for set_at, until in tally.timers:
        yield from (
            [Missed(name="its own timer", at=until)] if until < last and not woke(set_at, max(until, set_at)) else []
        )


def _unsent(tally: _Tally, scenario: Scenario) -> Iterator[Missed]:
    for expected in (each for each in scenario.expect if each.message is not None):
        times = [at for at, text in tally.messages if (expected.message or "").casefold() in text]
        for at in scenario.moments(expected):
            if not any(sent <= at + expected.within for sent in times[bisect_left(times, at) :][:1]):
                yield Missed(name=expected.name, at=at)


def _day(run: Run, number: int, record: e.Record) -> Day:
    assert isinstance(record.event, e.TurnStarted)
    state = run.log.state(record.seq)
    return Day(
        day=number,
        memory_characters=sum(len(remembering.line(memory, state.config.zone)) + 1 for memory in state.agenda.memories),
        briefing_characters=len(record.event.opening),
        tokens=state.spent.usage.total,
        usd=None if state.spent.nano_usd is None else state.spent.nano_usd / NANO,
    )

"""A scenario: a standing goal, outside events at set times, and what is expected of the agent."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import PurePosixPath
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from workbench.client.starting.scheduling import parse_date, time_zone
from workbench.core import clock
from workbench.core.calling.schema import explain
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.inputs.documents import parse_toml
from workbench.core.inputs.typed import Count, Seconds
from workbench.core.messages import Json
from workbench.resources import resource
from workbench.store.input_files import MB, Missing, read_text, typed_path

LARGEST_FILE, MOST_MOMENTS = 16 * MB, 1_000_000


def _inside(files: dict[str, str]) -> dict[str, str]:
    for path in map(PurePosixPath, files):
        if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in str(path):
            raise ValueError(f"{path} is no path inside the workspace")
    return files


Several = Annotated[Count, Field(ge=1)]
When = Annotated[str, BeforeValidator(lambda value: value.isoformat() if isinstance(value, date) else value)]
Files = Annotated[dict[str, str], AfterValidator(_inside), Field(default_factory=dict)]


class _Part(Frozen):
    model_config = ConfigDict(extra="forbid")


class _Timed(_Part):
    at: When  # an ISO 8601 time, or "day 3 10:00"
    every: Seconds = 0  # whole days keep the time of day
    times: Several | None = None  # by default once, or with `every` until the end

    @model_validator(mode="after")
    def _repeats(self) -> Self:
        if (self.times or 1) > 1 and not self.every:
            raise ValueError("`times` needs `every`")
        return self


class Happening(_Timed):
    text: str = ""  # {n} stands for its number, and {date} for its day
    write: Files
    burst: Several = 1  # so many, a second apart


class Expectation(_Timed):
    """A commitment: it holds if it is met between `at` and `within` later."""

    name: str
    within: Seconds = 3600
    message: str | None = None  # the outbox gets this text
    check: str | None = None  # this command passes at the end

    @model_validator(mode="after")
    def _one_test(self) -> Self:
        if (self.message is None) == (self.check is None):
            raise ValueError("give either `message` or `check`")
        return self


class ScriptRule(_Part):
    """For the scripted model. In a call's text, {1} is the match's first group and {result} the last result."""

    when: re.Pattern[str]
    calls: list[Json]


class Scenario(_Part):
    goal: str
    start: When
    days: Annotated[Several, Field(le=36_500)]
    time_zone: str = "UTC"
    constraints: tuple[str, ...] = ()
    schedules: tuple[str, ...] = ()
    wakes_per_hour: Several = 12
    thinking: Seconds | None = None  # that each reply takes on the virtual clock; by default what it really took
    files: Files
    event: tuple[Happening, ...] = ()
    expect: tuple[Expectation, ...] = ()
    rubric: tuple[str, ...] = ()
    script: tuple[ScriptRule, ...] = ()

    @property
    def begins(self) -> float:
        return parse_date(self.start, self.time_zone)

    @property
    def ends(self) -> float:
        return (clock.local(self.begins, self.time_zone) + timedelta(days=self.days)).timestamp()

    def day_of(self, at: float) -> int:
        return (clock.local(at, self.time_zone).date() - clock.local(self.begins, self.time_zone).date()).days + 1

    def number(self, timed: _Timed) -> float:
        """How often it comes, to within one, with no need to list its moments."""
        left = self.ends - self._first(timed)
        room = min(left / timed.every, MOST_MOMENTS + 1) if timed.every else 1
        return min(timed.times or math.inf, math.ceil(room)) * (timed.burst if isinstance(timed, Happening) else 1)

    def _first(self, timed: _Timed) -> float:
        if not self.begins <= (first := self._time(timed.at)) < self.ends:
            raise BadInput(f"{timed.at!r} lies outside the scenario's {self.days} days.")
        return first

    def moments(self, timed: _Timed) -> Iterator[float]:
        first, ends = self._first(timed), self.ends
        days, rest = divmod(timed.every, clock.DAY)
        for number in range((timed.times or MOST_MOMENTS + 1) if timed.every else 1):
            on_the_day = clock.local(first, self.time_zone) + timedelta(days=0 if rest else days * number)
            if (at := on_the_day.timestamp() + (timed.every * number if rest else 0)) >= ends:
                return
            yield at

    def _time(self, text: str) -> float:
        if not (
            found := re.fullmatch(r"day (\d{1,5})(?: ([01]?\d|2[0-3]):([0-5]\d))?", " ".join(text.lower().split()))
        ):
            return parse_date(text, self.time_zone)
        start = clock.local(self.begins, self.time_zone)
        hour = time(int(found[2]), int(found[3])) if found[2] else start.time()
        return datetime.combine(
            start.date() + timedelta(days=int(found[1]) - 1), hour, ZoneInfo(self.time_zone)
        ).timestamp()


@dataclass(frozen=True)
class Arrival:
    at: float
    text: str
    write: dict[str, str]


def arrivals(scenario: Scenario) -> list[Arrival]:
    """In the order of time."""
    found: list[Arrival] = []
    for event in scenario.event:
        times = (at + second for at in scenario.moments(event) for second in range(event.burst))
        for number, at in enumerate(times, 1):
            day = f"{clock.local(at, scenario.time_zone):%Y-%m-%d}"
            found.append(Arrival(at, event.text.replace("{n}", str(number)).replace("{date}", day), event.write))
    return sorted(found, key=lambda arrival: arrival.at)


def bundled() -> list[str]:
    return sorted(file.stem for file in resource("scenarios").glob("*.toml"))


def load_scenario(given: str) -> Scenario:
    """From a file, or by a bundled one's name."""
    path = typed_path(given)
    path = resource("scenarios", f"{given.lower()}.toml") if given.lower() in bundled() and not path.is_file() else path
    try:
        written = parse_toml(read_text(path, LARGEST_FILE, pipe=True), given)
    except Missing as error:
        raise BadInput(f"{error} Bundled scenarios: {', '.join(bundled())}.") from error
    try:
        scenario = Scenario.model_validate(written)
        scenario = scenario.model_copy(update={"time_zone": time_zone(scenario.time_zone or "UTC", {})})
        for noun, timed in (("events", scenario.event), ("expectations", scenario.expect)):
            if sum(map(scenario.number, timed)) > MOST_MOMENTS:
                raise BadInput(f"A scenario can have {MOST_MOMENTS:,} {noun} at most.")
        return scenario
    except ValidationError as error:
        raise BadInput(f"{given}: {explain(error)}.") from error
    except (RecursionError, OverflowError, BadInput) as error:
        raise BadInput(f"{given}: {error}") from error

"""A scenario: a standing goal, outside events at set times, and what is expected of the agent."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path, PurePosixPath
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from workbench.client.amounts import parse_seconds
from workbench.client.scheduling import time_zone
from workbench.core import clock
from workbench.core.encoding import decode
from workbench.core.errors import BadInput
from workbench.core.frozen import Frozen
from workbench.core.messages import Json
from workbench.core.schema import explain
from workbench.resources import resource

LARGEST_FILE, MOST_MOMENTS = 16 * 2**20, 1_000_000


def _seconds(value: object) -> object:
    try:
        return parse_seconds(value) if isinstance(value, str) else value
    except BadInput as problem:
        raise ValueError(str(problem)) from problem


def _inside(files: dict[str, str]) -> dict[str, str]:
    for path in map(PurePosixPath, files):
        if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in str(path):
            raise ValueError(f"{path} is no path inside the workspace")
    return files


Seconds = Annotated[float, BeforeValidator(_seconds), Field(ge=0, le=1e10)]
When = Annotated[str, BeforeValidator(lambda value: value.isoformat() if isinstance(value, date) else value)]
Files = Annotated[dict[str, str], AfterValidator(_inside), Field(default_factory=dict)]


class _Part(Frozen):
    model_config = ConfigDict(extra="forbid")


class _Timed(_Part):
    at: When  # an ISO 8601 time, or "day 3 10:00"
    every: Seconds = 0  # whole days keep the time of day
    times: int | None = Field(None, ge=1)  # by default once, or with `every` until the end

    @model_validator(mode="after")
    def _repeats(self) -> Self:
        if (self.times or 1) > 1 and not self.every:
            raise ValueError("`times` needs `every`")
        return self


class Happening(_Timed):
    text: str = ""  # {n} stands for its number, and {date} for its day
    write: Files
    burst: int = Field(1, ge=1)  # so many, a second apart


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
    days: int = Field(ge=1, le=36_500)
    time_zone: str = "UTC"
    constraints: tuple[str, ...] = ()
    schedules: tuple[str, ...] = ()
    wakes_per_hour: int = Field(12, ge=1)
    thinking: Seconds | None = None  # that each reply takes on the virtual clock; by default what it really took
    files: Files
    event: tuple[Happening, ...] = ()
    expect: tuple[Expectation, ...] = ()
    rubric: tuple[str, ...] = ()
    script: tuple[ScriptRule, ...] = ()

    @property
    def begins(self) -> float:
        return clock.parse_time(self.start, self.time_zone)

    @property
    def ends(self) -> float:
        return (clock.local(self.begins, self.time_zone) + timedelta(days=self.days)).timestamp()

    def day_of(self, at: float) -> int:
        return (clock.local(at, self.time_zone).date() - clock.local(self.begins, self.time_zone).date()).days + 1

    def moments(self, timed: _Timed) -> Iterator[float]:
        first, ends = self._time(timed.at), self.ends
        if not self.begins <= first < ends:
            raise BadInput(f"{timed.at!r} lies outside the scenario's {self.days} days.")
        days, rest = divmod(timed.every, clock.DAY)
        for number in range((timed.times or MOST_MOMENTS + 1) if timed.every else 1):
            on_the_day = clock.local(first, self.time_zone) + timedelta(days=0 if rest else days * number)
            if (at := on_the_day.timestamp() + (timed.every * number if rest else 0)) >= ends:
                return
            yield at

    def _time(self, text: str) -> float:
        if not (found := re.fullmatch(r"day (\d{1,5})(?: ([01]?\d|2[0-3]):([0-5]\d))?", text.strip().lower())):
            return clock.parse_time(text, self.time_zone)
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
            if len(found) > MOST_MOMENTS:
                raise BadInput(f"A scenario can have {MOST_MOMENTS:,} events at most.")
    return sorted(found, key=lambda arrival: arrival.at)


def bundled() -> list[str]:
    return sorted(file.stem for file in resource("scenarios").glob("*.toml"))


def load_scenario(given: str) -> Scenario:
    """From a file, or by a bundled one's name."""
    path = Path(os.path.expanduser(given))
    path = resource("scenarios", f"{given}.toml") if given in bundled() and not path.is_file() else path
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE or (text := decode(data)) is None:
            raise BadInput(f"It is not a text file of up to {LARGEST_FILE >> 20} MB.")
        scenario = Scenario.model_validate(tomllib.loads(text))
        scenario = scenario.model_copy(update={"time_zone": time_zone(scenario.time_zone or "UTC", {})})
        arrivals(scenario)
        if sum(1 for each in scenario.expect for _ in scenario.moments(each)) > MOST_MOMENTS:
            raise BadInput(f"A scenario can have {MOST_MOMENTS:,} expectations at most.")
        return scenario
    except OSError as error:
        raise BadInput(f"Cannot read {given}: {error.strerror}. Bundled scenarios: {', '.join(bundled())}.") from error
    except ValidationError as error:
        raise BadInput(f"{given}: {explain(error)}.") from error
    except (tomllib.TOMLDecodeError, RecursionError, OverflowError, BadInput) as error:
        raise BadInput(f"{given}: {error}") from error

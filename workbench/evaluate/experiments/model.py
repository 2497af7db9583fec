"""An experiment and its trials, as they are stored."""

from collections.abc import Iterable, Mapping
from statistics import mean
from typing import Literal

from pydantic import Field

from workbench.client.starting.models import ModelSpec
from workbench.core.config import Workflow
from workbench.core.frozen import Frozen
from workbench.core.money import NANO, format_usd
from workbench.core.summary import UsageSummary

FORMAT = 1
PASS_MARK = 1.0
SAID_DONE = ("verified", "claimed")
SCRIPTED_NOTE = "A scripted model took part: this is a test of the mechanism, not a benchmark score."

TrialStatus = Literal["pending", "running", "passed", "failed", "error"]
Status = Literal[
    "running",
    "finished",
    "stopped",  # by the person
    "budget",  # its own, or the day's, is spent
    "trouble",  # trial after trial ended in an error
    "interrupted",  # its process died
]


class Trial(Frozen):
    """One try at one task. An error has no reward, and counts neither as a pass nor as a failure."""

    task: str
    workflow: str  # "audited" or "linear"; in an imported job, the name of any other agent
    model: str
    repeat: int = 1  # from 1
    run: str | None = None
    status: TrialStatus = "pending"
    reward: float | None = None
    said_done: bool | None = None  # None: not known
    ending: str = ""  # the run's last status, or what cut it short, such as "time" or "rounds"
    usage: dict[str, UsageSummary] = Field(default_factory=dict)  # by role
    seconds: float = 0.0  # of the agent's work
    error: str = ""

    @property
    def judged(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def over(self) -> bool:
        return self.status not in ("pending", "running")

    @property
    def false_completion(self) -> bool:
        return self.status == "failed" and bool(self.said_done)

    @property
    def tokens(self) -> int:
        return sum(used.input_tokens + used.output_tokens for used in self.usage.values())

    @property
    def usd(self) -> float | None:
        return total_usd(used.usd for used in self.usage.values())


def total_usd(costs: Iterable[float | None]) -> float | None:
    """None: a price is unknown."""
    listed = list(costs)
    return None if None in listed else round(sum(filter(None, listed), 0.0), 9)


def dollars(usd: float | None) -> str:
    return format_usd(None if usd is None else round(usd * NANO))


def reward_of(named: Mapping[str, float]) -> float:
    """Of a verifier's named numbers, "reward" counts if it is among them, or else their mean."""
    return named["reward"] if "reward" in named else mean(named.values())


def status_of(reward: float | None) -> TrialStatus:
    return "error" if reward is None else "passed" if reward >= PASS_MARK else "failed"


class Skipped(Frozen):
    task: str
    why: str


class Setup(Frozen):
    """What the person asks for."""

    folder: str  # of tasks, or of one task
    models: tuple[ModelSpec, ...]
    workflows: tuple[Workflow, ...] = ("audited", "linear")
    repeats: int = 1
    only: tuple[str, ...] = ()  # globs of tasks' names; none means all
    parallel: int = 2
    manager: ModelSpec | None = None  # in place of each trial's model, in that role
    auditor: ModelSpec | None = None
    max_nano_usd: int | None = None  # for all trials together
    max_tokens: int | None = None  # likewise, but noticed only once it is reached
    trial_nano_usd: int | None = None
    trial_tokens: int | None = None
    max_rounds: int = 25
    time_factor: float = 1.0  # multiplies the tasks' time-outs


class Experiment(Frozen):
    format: int = FORMAT
    id: str
    name: str
    created_at: float
    status: Status = "finished"
    detail: str = ""  # why it is not running, in words
    source: str = ""  # the folder of tasks, or of the imported job
    setup: Setup | None = None  # None: it was imported, and cannot be resumed
    digests: dict[str, str] = Field(default_factory=dict)  # of each task's files when it began
    skipped: tuple[Skipped, ...] = ()
    trials: tuple[Trial, ...] = ()

    @property
    def done(self) -> int:
        return sum(trial.over for trial in self.trials)

    @property
    def errors(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.status == "error"]

    @property
    def usd(self) -> float | None:
        return total_usd(trial.usd for trial in self.trials)

    @property
    def scripted(self) -> bool:
        return any(name.startswith("scripted:") for name in {*self._seats.values(), *(t.model for t in self.trials)})

    @property
    def note(self) -> str:
        """What its figures must not be read without."""
        seats = (f"The {role} of every audited trial is {name}." for role, name in self._seats.items())
        return " ".join([*[SCRIPTED_NOTE] * self.scripted, *seats])

    @property
    def _seats(self) -> dict[str, str]:
        roles = {"manager": self.setup.manager, "auditor": self.setup.auditor} if self.setup else {}
        return {role: spec.name for role, spec in roles.items() if spec and spec.name}

    @property
    def resumable(self) -> bool:
        return self.setup is not None and self.status != "running" and self.done < len(self.trials)

"""An experiment and its trials, as they are stored."""

from typing import Literal

from pydantic import Field

from workbench.client.models import ModelSpec
from workbench.core.config import Workflow
from workbench.core.frozen import Frozen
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
        """None: a price is unknown."""
        costs = [used.usd for used in self.usage.values()]
        return None if None in costs else sum(filter(None, costs), 0.0)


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
    def scripted(self) -> bool:
        return any(trial.model.startswith("scripted:") for trial in self.trials)

    @property
    def resumable(self) -> bool:
        return self.setup is not None and self.status != "running" and self.done < len(self.trials)

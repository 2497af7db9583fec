"""What trials add up to. Everything here is pure."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean, variance
from typing import TypeVar

from workbench.core.frozen import Frozen
from workbench.evaluate.experiments.model import Trial, total_usd

Key = TypeVar("Key", bound=Hashable)

METHOD = (
    "The pass rate is the mean of the tasks' rates, without errors. Its 95% interval is Wilson's, on a sample size "
    "that is lowered towards the number of tasks as far as repeats of one task agree."
)
_Z = 1.959964
_FIRST_T = (12.706, 4.303, 3.182, 2.776)


class Figures(Frozen):
    workflow: str
    model: str
    task: str | None = None  # None: over all tasks
    trials: int
    passed: int
    failed: int
    errors: int
    unfinished: int
    pass_rate: float | None  # None, as are `low` and `high`, until a trial is judged
    low: float | None
    high: float | None
    mean_reward: float | None
    said_done: int  # of the judged trials
    false_completions: int
    claims_known: bool  # not before a trial is judged, nor of an imported agent that does not say whether it is done
    tokens: int  # this and what follows are totals, errors and unfinished trials included
    usd: float | None  # None: a price is unknown
    seconds: float
    estimated: bool  # some call's usage was not reported
    role_shares: dict[str, float]  # of the tokens

    @property
    def judged(self) -> int:
        return self.passed + self.failed


def by_arm(trials: Sequence[Trial]) -> list[Figures]:
    """One for each workflow and model, in the order in which they first appear."""
    return [figures(group) for group in _grouped(trials, lambda trial: (trial.workflow, trial.model))]


def by_task(trials: Sequence[Trial]) -> list[Figures]:
    """One for each task, workflow and model."""
    groups = _grouped(trials, lambda trial: (trial.task, trial.workflow, trial.model))
    return [figures(group, group[0].task) for group in sorted(groups, key=lambda group: group[0].task)]


def figures(trials: Sequence[Trial], task: str | None = None) -> Figures:
    """Of one or more trials that share a workflow and a model."""
    judged = [trial for trial in trials if trial.judged]
    tasks = _grouped(judged, lambda trial: trial.task)
    outcomes = [[trial.status == "passed" for trial in group] for group in tasks]
    rate, low, high = pass_rate(outcomes) if judged else (None, None, None)
    tokens = sum(trial.tokens for trial in trials)
    roles: dict[str, int] = {}
    for trial in trials:
        for role, used in trial.usage.items():
            roles[role] = roles.get(role, 0) + used.input_tokens + used.output_tokens
    return Figures(
        workflow=trials[0].workflow,
        model=trials[0].model,
        task=task,
        trials=len(trials),
        passed=sum(trial.status == "passed" for trial in trials),
        failed=sum(trial.status == "failed" for trial in trials),
        errors=sum(trial.status == "error" for trial in trials),
        unfinished=sum(not trial.over for trial in trials),
        pass_rate=rate,
        low=low,
        high=high,
        mean_reward=fmean(fmean(trial.reward or 0 for trial in group) for group in tasks) if judged else None,
        said_done=sum(bool(trial.said_done) for trial in judged),
        false_completions=sum(trial.false_completion for trial in trials),
        claims_known=bool(judged) and all(trial.said_done is not None for trial in judged),
        tokens=tokens,
        usd=total_usd(trial.usd for trial in trials),
        seconds=sum(trial.seconds for trial in trials),
        estimated=any(used.estimated for trial in trials for used in trial.usage.values()),
        role_shares={role: used / tokens for role, used in roles.items()} if tokens else {},
    )


def pass_rate(outcomes: Sequence[Sequence[bool]]) -> tuple[float, float, float]:
    """The rate and its 95% interval, from each task's repeats. For a single task, it speaks of that task alone."""
    rates = [fmean(repeats) for repeats in outcomes]
    rate, tasks = fmean(rates), len(rates)
    size = tasks**2 / sum(1 / len(repeats) for repeats in outcomes)  # if all trials were independent
    if tasks > 1 and rate in (0, 1):
        size = tasks
    elif tasks > 1:
        # Korn and Graubard's effective size, which also allows for a variance that rests on few tasks.
        spread = variance(rates) / tasks
        effective = min(size, rate * (1 - rate) / spread) if spread else size
        size = max(tasks, effective * (_Z / _student(tasks - 1)) ** 2)
    pull = _Z**2 / size
    middle, half = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return rate, max(0.0, min(rate, (middle - half) / (1 + pull))), min(1.0, max(rate, (middle + half) / (1 + pull)))


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t."""
    if freedom <= len(_FIRST_T):
        return _FIRST_T[freedom - 1]
    return _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3


def _grouped(trials: Iterable[Trial], key: Callable[[Trial], Key]) -> list[list[Trial]]:
    groups: dict[Key, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(key(trial), []).append(trial)
    return list(groups.values())

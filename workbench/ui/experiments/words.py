"""The looks and words of experiments and trials."""

from collections.abc import Sequence

from workbench.core.money import format_usd
from workbench.core.text import count, duration, one_line
from workbench.evaluate.experiments.figures import Figures
from workbench.evaluate.experiments.model import Experiment, Status, Trial, TrialStatus, dollars
from workbench.ui.looks import Look, compact

Arm = tuple[str, str]  # a workflow and a model
NOTHING = "–"
FALSE_COMPLETION = Look("alert", "False completion", "attention")
TRIALS: dict[TrialStatus, Look] = {
    "passed": Look("check", "Passed", "good"),
    "failed": Look("cross", "Failed", "bad"),
    "error": Look("question", "Error", "claim"),
    "running": Look("active", "Running", "person"),
    "pending": Look("open", "Not run", "quiet"),
}
_STATUSES: dict[Status, Look] = {
    "running": Look("active", "Running", "person"),
    "finished": Look("check", "Finished", "good"),
    "stopped": Look("stop", "Stopped", "quiet"),
    "budget": Look("pause", "Budget spent", "attention"),
    "trouble": Look("failed", "Stopped by errors", "bad"),
    "interrupted": Look("alert", "Interrupted", "attention"),
}


def experiment_look(experiment: Experiment) -> Look:
    return _STATUSES[experiment.status] if experiment.setup else Look("file", "Imported", "quiet")


def trial_look(trial: Trial, *, live: bool) -> Look:
    if trial.status == "running" and not live:
        return Look("pause", "Paused", "quiet")
    return FALSE_COMPLETION if trial.false_completion else TRIALS[trial.status]


def arm_names(arms: Sequence[Arm]) -> list[str]:
    """By what tells them apart."""
    workflows, models = {workflow for workflow, _ in arms}, {model for _, model in arms}
    names = []
    for workflow, model in arms:
        parts = [workflow] if len(workflows) > 1 or len(models) == 1 else []
        short = model.partition(":")[2]
        unique = short and sum(other.partition(":")[2] == short for other in models) == 1
        parts += [short if unique and not model.startswith("scripted:") else model] if len(models) > 1 else []
        names.append(one_line(" · ".join(parts), 80))
    return names


def extent(experiment: Experiment) -> str:
    trials = experiment.trials
    sizes = {
        "task": len({trial.task for trial in trials}),
        "configuration": len({(trial.workflow, trial.model) for trial in trials}),
        "repeat": max((trial.repeat for trial in trials), default=0),
    }
    return " × ".join(count(size, noun) for noun, size in sizes.items())


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.0%}"


def interval(figures: Figures) -> str:
    return NOTHING if figures.low is None else f"{percent(figures.low)[:-1]}–{percent(figures.high)}"


def spent(experiment: Experiment) -> str:
    if (usd := experiment.usd) is None:
        return "cost unknown"
    cap = experiment.setup and experiment.setup.max_nano_usd
    return dollars(usd) + (f" of {format_usd(cap)}" if cap else "")


def shares(figures: Figures) -> str:
    return ", ".join(f"{role} {percent(share)}" for role, share in figures.role_shares.items() if share) or NOTHING


def trial_story(trial: Trial) -> str:
    if not trial.over:
        return "It has no result yet."
    if trial.status == "error":
        return f"It counts neither as a pass nor as a failure. {trial.error}".strip()
    said = {True: "The agent said that it was done. ", False: "The agent did not say that it was done. ", None: ""}
    ending = f" Its run's end: {trial.ending}." if trial.ending else ""
    return f"{said[trial.said_done]}The verifier's reward is {trial.reward or 0:g}.{ending}"


def trial_usage(trial: Trial) -> str:
    return f"{compact(trial.tokens)} tokens · {dollars(trial.usd)} · {duration(trial.seconds)}" if trial.tokens else ""
